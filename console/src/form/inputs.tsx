import { useState } from "preact/hooks";
import { translate } from "../core/language";
import { common } from "../core/text";
import type { Control } from "./Labelled";
import { choiceLabels } from "./text";

export interface InputProps<Value> {
  control: Partial<Control> & { "aria-label"?: string; required?: boolean; disabled?: boolean };
  value: Value | undefined;
  /** What the node has, if the form edits something stored. */
  stored?: unknown;
  /** Undefined stands for an empty control. */
  onChange: (value: Value | undefined) => void;
  placeholder?: string;
  choices?: readonly string[];
}

/** `onDone` is called when an edit ends, by Enter or by leaving the control. */
export function TextInput(props: InputProps<string> & { secret?: boolean; onDone?: () => void }) {
  const list = props.choices && `${props.control.id ?? ""}-choices`;
  return (
    <>
      <input
        {...props.control}
        {...(props.secret ? { type: "password" } : { type: "text", list })}
        autocomplete={props.secret ? "new-password" : "off"}
        spellcheck={false}
        placeholder={props.placeholder}
        value={props.value ?? ""}
        onInput={(event) => props.onChange(event.currentTarget.value || undefined)}
        onChange={props.onDone}
      />
      {list && (
        <datalist id={list}>
          {props.choices?.map((value) => (
            <option value={value} />
          ))}
        </datalist>
      )}
    </>
  );
}

export function LinesInput({ control, value, onChange, placeholder }: InputProps<string>) {
  return (
    <textarea
      {...control}
      rows={2}
      spellcheck={false}
      placeholder={placeholder}
      value={value ?? ""}
      onInput={(event) => onChange(event.currentTarget.value || undefined)}
    />
  );
}

/** What is no number is passed on as text, for the node to explain. */
const asNumber = (text: string) => (Number.isFinite(Number(text)) ? Number(text) : text);

export function NumberInput({ value, onChange, ...rest }: InputProps<number | string>) {
  const [typed, setTyped] = useState(value?.toString());
  const change = (text?: string) => {
    setTyped(text);
    onChange(text?.trim() ? asNumber(text) : undefined);
  };
  return <TextInput {...rest} value={typed} onChange={change} />;
}

/** Items with commas or line breaks between them. */
export function WordsInput(props: InputProps<(string | number)[]> & { numbers?: boolean }) {
  const [typed, setTyped] = useState<string | undefined>([props.value ?? []].flat().join(", "));
  const change = (text?: string) => {
    setTyped(text);
    const words = (text ?? "").split(/[,，\n]/).flatMap((word) => word.trim() || []);
    props.onChange(words.length ? words.map((w) => (props.numbers ? asNumber(w) : w)) : undefined);
  };
  return <LinesInput {...props} value={typed} onChange={change} />;
}

/** `placeholder` is the default choice. */
export function ChoiceInput(props: InputProps<string> & { plain?: boolean }) {
  const { control, value, choices = [], placeholder } = props;
  const nameOf = (choice: string) => (props.plain ? choice : translate(choiceLabels, choice));
  return (
    <select
      {...control}
      value={value ?? ""}
      onChange={(event) => props.onChange(event.currentTarget.value || undefined)}
    >
      <option value="">{placeholder ? `${nameOf(placeholder)} · ${common.default}` : "–"}</option>
      {[...new Set([...choices, ...(value ? [value] : [])])].map((choice) => (
        <option value={choice}>{nameOf(choice)}</option>
      ))}
    </select>
  );
}

export function Check(props: { label: string; checked: boolean; onChange: (on: boolean) => void }) {
  return (
    <label class="check">
      <input
        type="checkbox"
        checked={props.checked}
        onChange={(event) => props.onChange(event.currentTarget.checked)}
      />
      {props.label}
    </label>
  );
}

export function ChecksInput(props: InputProps<string[]> & { nameOf?: (choice: string) => string }) {
  const { value = [], nameOf = String } = props;
  const choices = [...new Set([...(props.choices ?? []), ...value])];
  const toggle = (choice: string, on: boolean) =>
    props.onChange(choices.filter((other) => (other === choice ? on : value.includes(other))));
  return (
    <div class="checks" role="group" aria-labelledby={props.control["aria-labelledby"]}>
      {choices.map((choice) => (
        <Check
          label={nameOf(choice)}
          checked={value.includes(choice)}
          onChange={(on) => toggle(choice, on)}
        />
      ))}
    </div>
  );
}
