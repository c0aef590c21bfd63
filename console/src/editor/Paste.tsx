import { useState } from "preact/hooks";
import { api, asApiError, reply } from "../api/client";
import type { JobFields } from "../api/types";
import { isObject, MASK } from "../form/draft";
import { Fold } from "../form/Fold";
import { LinesInput } from "../form/inputs";
import { Labelled } from "../form/Labelled";
import { addressOf } from "../jobs/parts";
import { Button } from "../ui/Button";
import { Card } from "../ui/Page";
import { asNewJob, type JobEdit } from "./draft";
import { text } from "./text";

/** A job file may give one item for a list, a number for a text, and null for nothing. */
function asControlsTakeIt(form: JobEdit, value: unknown, path = ""): unknown {
  const kind = form.kindOf(path.replace("steps[].", "")); // A step's own work is as a job's.
  if (kind === "numbers") return [value].flat();
  if (kind === "number" || kind === "boolean") return value;
  if (kind === "list" || Array.isArray(value))
    return [value].flat().map((item) => asControlsTakeIt(form, item, `${path}[]`));
  if (!isObject(value)) return String(value);
  const given = Object.entries(value).filter(([, part]) => part !== null);
  return Object.fromEntries(
    given.map(([key, part]) => [key, asControlsTakeIt(form, part, path ? `${path}.${key}` : key)]),
  );
}

/** The form would drop or hide what is not valid, so the node checks it first. */
async function check(job: JobFields): Promise<void> {
  const { app = "", name = "pasted" } = job;
  const unmasked = JSON.stringify(job, (_key, value: unknown) => (value === MASK ? "-" : value));
  const params = { ...addressOf({ app, name }), query: { dry_run: true } };
  await api.PUT("/apps/{app}/jobs/{name}", { params, body: JSON.parse(unmasked) as JobFields });
}

async function readOneJob(form: JobEdit, yaml: string): Promise<JobFields> {
  const file = await reply(api.POST("/job-file/parse", { body: { text: yaml } }));
  const [pasted, ...others] = [...(file.jobs ?? []), ...(file.workflows ?? [])];
  const more = [others, file.apps, file.channels, file.calendars, file.users, file.groups];
  if (!pasted || more.some((list) => list?.length)) throw new Error(text.pasteOne);
  const job = { app: form.fields.app, ...asNewJob(asControlsTakeIt(form, pasted) as JobFields) };
  await check(job);
  return job;
}

export function Paste({ form }: { form: JobEdit }) {
  const yaml = form.get("pasted") as string | undefined;
  const [errors, setErrors] = useState<string[]>([]);
  async function fill() {
    try {
      form.fill(await readOneJob(form, yaml ?? ""));
    } catch (error) {
      setErrors([asApiError(error).message]);
    }
  }
  function type(typed?: string) {
    setErrors([]);
    form.set("pasted", typed);
  }
  return (
    <Card padded>
      <Fold title={text.paste} inUse={!!yaml}>
        <Labelled label={text.yaml} hint={text.pasteHint} errors={errors} wide>
          {(control) => <LinesInput control={control} value={yaml} onChange={type} />}
        </Labelled>
        <div class="row">
          <Button label={text.fillIn} disabled={!yaml} onClick={fill} />
        </div>
      </Fold>
    </Card>
  );
}
