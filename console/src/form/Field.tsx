import type { ComponentChildren } from "preact";
import { translate } from "../core/language";
import { MASK } from "./draft";
import type { Form, FormName, PathOf } from "./form";
import {
  ChecksInput,
  ChoiceInput,
  type InputProps,
  LinesInput,
  NumberInput,
  TextInput,
  WordsInput,
} from "./inputs";
import { type Control, Labelled } from "./Labelled";
import { ItemsInput, MapInput } from "./Rows";
import { hidingMask, RemoveSecret } from "./secret";
import { choiceLabels } from "./text";

const ZONES = ["UTC", ...Intl.supportedValuesOf("timeZone")];

/** By the kinds of generated/shapes.ts, and a few that a form may ask for instead. */
const INPUTS = {
  text: (props: InputProps<string>) => <TextInput {...props} />,
  password: (props: InputProps<string>) => <TextInput {...props} secret />,
  zone: (props: InputProps<string>) => <TextInput {...props} choices={ZONES} />,
  instant: (props: InputProps<string>) => (
    <TextInput {...props} placeholder={props.placeholder ?? "YYYY-MM-DD hh:mm"} />
  ),
  lines: (props: InputProps<string>) => <LinesInput {...props} />,
  number: (props: InputProps<number | string>) => <NumberInput {...props} />,
  choice: (props: InputProps<string>) => <ChoiceInput {...props} />,
  name: (props: InputProps<string>) => <ChoiceInput {...props} plain />,
  list: (props: InputProps<(string | number)[]>) => <WordsInput {...props} />,
  numbers: (props: InputProps<(string | number)[]>) => <WordsInput {...props} numbers />,
  items: (props: InputProps<string[]>) => <ItemsInput {...props} />,
  map: (props: InputProps<Record<string, string>>) => <MapInput {...props} />,
  /** Left out, it means all of them. */
  subset: (props: InputProps<string[]>) => (
    <ChecksInput
      {...props}
      value={props.value ?? [...(props.choices ?? [])]}
      nameOf={(choice) => translate(choiceLabels, choice)}
    />
  ),
  /** `placeholder` is its default. */
  boolean: ({ control, value, placeholder, onChange }: InputProps<boolean>) => {
    const usuallyOn = placeholder === "true";
    return (
      <input
        {...control}
        type="checkbox"
        checked={value ?? usuallyOn}
        onChange={({ currentTarget: { checked } }) =>
          onChange(checked || usuallyOn ? checked : undefined)
        }
      />
    );
  },
};

type Kind = keyof typeof INPUTS;
type Input = (props: InputProps<unknown>) => ComponentChildren;

const WIDE: string[] = ["lines", "items", "map", "subset"] satisfies Kind[];

interface Props<Name extends FormName> {
  form: Form<Name>;
  path: PathOf<Name>;
  kind?: Kind;
  choices?: readonly string[];
  placeholder?: string;
  hint?: string;
  required?: boolean;
  disabled?: boolean;
  wide?: boolean;
}

/** A field of a form, with the control, choices and default that the API describes for it. */
export function Field<Name extends FormName>({ form, path, ...props }: Props<Name>) {
  const shape = form.shapeOf(path);
  const kind = props.kind ?? (shape.kind in INPUTS ? (shape.kind as Kind) : "text");
  const [label = path, hint] = form.labelOf(path);
  const stored = form.storedAt(path);
  function input(control: Control) {
    const inputProps: InputProps<unknown> = {
      control: { ...control, required: props.required, disabled: props.disabled },
      value: form.get(path),
      stored,
      onChange: (value) => form.set(path, value),
      placeholder: props.placeholder ?? shape.default?.toString(),
      choices: props.choices ?? shape.choices,
    };
    return (
      <>
        {(INPUTS[kind] as Input)(hidingMask(inputProps))}
        {stored === MASK && !props.required && <RemoveSecret {...inputProps} />}
      </>
    );
  }
  return (
    <Labelled
      key={path}
      label={label}
      hint={props.hint ?? hint}
      path={path}
      errors={form.errorsAt(path)}
      wide={props.wide ?? WIDE.includes(kind)}
    >
      {input}
    </Labelled>
  );
}

export function Fields<Name extends FormName>(props: {
  form: Form<Name>;
  paths: readonly PathOf<Name>[];
}) {
  return (
    <>
      {props.paths.map((path) => (
        <Field key={path} form={props.form} path={path} />
      ))}
    </>
  );
}
