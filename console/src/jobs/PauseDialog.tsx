import { api, reply } from "../api/client";
import { formatTime, now } from "../core/format";
import { Field } from "../form/Field";
import { useForm } from "../form/form";
import { Labelled } from "../form/Labelled";
import { ActionDialog } from "../ui/Dialog";
import { toastDone } from "../ui/Toast";
import { pauseLabels, text } from "./text";

export function PauseDialog({ verb, jobs }: { verb: "pause" | "resume"; jobs: string[] }) {
  const form = useForm("PauseRequest", pauseLabels);
  const { at } = form.draft;
  async function submit() {
    const { changed, warnings } = await reply(
      api.POST(`/jobs/${verb}`, { body: { ...form.draft, jobs } }),
    );
    const done = verb === "pause" ? text.pausedCount : text.resumedCount;
    const later = at && Date.parse(at) > now.peek() && formatTime(at);
    toastDone(
      later ? text.plannedCount(text[verb], changed.length, later) : done(changed.length),
      warnings,
    );
  }
  const subject = jobs.length > 1 ? text.someJobs(jobs.length) : jobs.join();
  const [label = "", hint] = pauseLabels.at;
  return (
    <ActionDialog
      title={text.titled(text[verb], subject)}
      action={text[verb]}
      form={form}
      onSubmit={submit}
    >
      {verb === "pause" && <p>{text.pauseHint}</p>}
      <Field form={form} path="reason" kind="text" />
      {/* The jobs may have different zones, so this time is in the viewer's. */}
      <Labelled label={label} hint={hint} errors={form.errorsAt("at")}>
        {(control) => (
          <input
            {...control}
            type="datetime-local"
            defaultValue={at && formatTime(at).slice(0, 16).replace(" ", "T")}
            max="9999-12-31T23:59"
            onChange={({ currentTarget: { value } }) =>
              form.set("at", value ? new Date(value).toISOString() : undefined)
            }
          />
        )}
      </Labelled>
    </ActionDialog>
  );
}
