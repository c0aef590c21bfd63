import { useState } from "preact/hooks";
import { api, asApiError, reply } from "../api/client";
import type { JobFields } from "../api/types";
import { Fold } from "../form/Fold";
import { LinesInput } from "../form/inputs";
import { Labelled } from "../form/Labelled";
import { Button } from "../ui/Button";
import { Card } from "../ui/Page";
import { asNewJob, type JobEdit } from "./draft";
import { text } from "./text";

async function readOneJob(yaml: string): Promise<JobFields> {
  const file = await reply(api.POST("/job-file/parse", { body: { text: yaml } }));
  const [job, ...others] = [...(file.jobs ?? []), ...(file.workflows ?? [])];
  const more = [others, file.apps, file.channels, file.calendars, file.users];
  if (!job || more.some((list) => list?.length)) throw new Error(text.pasteOne);
  return job;
}

export function Paste({ form }: { form: JobEdit }) {
  const yaml = form.get("pasted") as string | undefined;
  const [errors, setErrors] = useState<string[]>([]);
  async function fill() {
    try {
      form.fill({ app: form.fields.app, ...asNewJob(await readOneJob(yaml ?? "")) });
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
