import { useApps } from "../api/lists";
import { CodeView } from "../code/CodeView";
import { Field, Fields } from "../form/Field";
import { Labelled } from "../form/Labelled";
import { Card } from "../ui/Page";
import { Segments } from "../ui/Tabs";
import type { JobForm, JobPath, SectionProps } from "./modes";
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
  return (
    <>
      <Field form={form} path="command" kind="items" />
      <Field form={form} path="context_argument" wide />
    </>
  );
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

const WORKS = { handler: Handler, script: Script, command: Command, http: Http };

export function What({ form, modes: { work }, setModes }: SectionProps) {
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
        <Field form={form} path="params" />
      </div>
      {work === "handler" && (
        <FoldedFields title={text.customType} form={form} paths={["properties", ...RESOURCES]} />
      )}
      {(work === "script" || work === "command") && (
        <FoldedFields
          title={text.onAgent}
          form={form}
          paths={["user", "dir", "env", ...RESOURCES]}
        />
      )}
      <FoldedFields title={text.secrets} form={form} paths={["secret_keys"]} />
    </Card>
  );
}
