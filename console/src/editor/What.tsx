import { useApps } from "../api/lists";
import { CodeView } from "../code/CodeView";
import { common } from "../core/text";
import { Field, Fields } from "../form/Field";
import { Fold } from "../form/Fold";
import { Check } from "../form/inputs";
import { Labelled } from "../form/Labelled";
import { Card } from "../ui/Page";
import { Segments } from "../ui/Tabs";
import { inUse, type JobForm, type JobPath, type SectionProps } from "./modes";
import { FoldedFields } from "./sections";
import { text, works } from "./text";

const METHODS = ["GET", "POST", "PUT", "PATCH", "DELETE"];
const RESOURCES: JobPath[] = ["resources.cpu", "resources.memory", "output_limit"];

function Handler({ form }: { form: JobForm }) {
  const app = useApps().data?.find(({ name }) => name === form.draft.app);
  return <Field form={form} path="handler" choices={app?.status.handlers ?? []} required />;
}

function Script({ form }: { form: JobForm }) {
  const [label = "", hint] = form.labelOf("script.source");
  const { source = "", language = "shell" } = form.draft.script ?? {};
  const change = (source: string) => form.set("script.source", source);
  return (
    <>
      <Field form={form} path="script.language" placeholder="shell" />
      <Labelled
        label={label}
        hint={hint}
        path="script.source"
        errors={form.errorsAt("script")}
        wide
      >
        {() => <CodeView label={label} text={source} language={language} onChange={change} />}
      </Labelled>
    </>
  );
}

function Command({ form }: { form: JobForm }) {
  return <Field form={form} path="command" kind="items" />;
}

function Http({ form }: { form: JobForm }) {
  return (
    <>
      <Field form={form} path="http.url" kind="text" required wide />
      <Field form={form} path="http.method" kind="name" choices={METHODS} />
      <Fields form={form} paths={["http.headers", "http.body"]} />
    </>
  );
}

export const WORKS = { handler: Handler, script: Script, command: Command, http: Http };

export function Isolation(props: {
  form: JobForm;
  sandbox: boolean;
  onSandbox: (on: boolean) => void;
}) {
  const { form, sandbox, onSandbox } = props;
  return (
    <Fold title={text.isolation} inUse={sandbox || inUse(form, ["artifact.url", "image"])}>
      <Field form={form} path="artifact.url" kind="text" wide />
      <Field form={form} path="artifact.sha256" wide />
      <Field form={form} path="image" wide />
      <div class="field wide">
        <Check label={text.sandboxOn} checked={sandbox} onChange={onSandbox} />
      </div>
      {sandbox && (
        <>
          <Field form={form} path="sandbox.network" wide />
          <Field form={form} path="sandbox.write" kind="items" />
        </>
      )}
    </Fold>
  );
}

export function What({ form, modes: { work, sandbox }, setModes }: SectionProps) {
  const Work = WORKS[work];
  const kinds = (
    <Segments
      label={text.what}
      choices={works}
      value={work}
      onChange={(work) => setModes({ work })}
    />
  );
  return (
    <Card title={text.what} actions={kinds} padded>
      <div class="fields">
        <Work form={form} />
        {work === "command" && <Field form={form} path="context_argument" wide />}
        <Field form={form} path="params" />
      </div>
      <FoldedFields title={common.inputs} form={form} paths={["inputs"]} />
      {work === "handler" && (
        <FoldedFields title={text.customType} form={form} paths={["properties", ...RESOURCES]} />
      )}
      {(work === "script" || work === "command") && (
        <>
          <FoldedFields
            title={text.onAgent}
            form={form}
            paths={["user", "dir", "env", ...RESOURCES]}
          />
          <Isolation form={form} sandbox={sandbox} onSandbox={(sandbox) => setModes({ sandbox })} />
        </>
      )}
      <FoldedFields title={text.secrets} form={form} paths={["secret_keys"]} />
    </Card>
  );
}
