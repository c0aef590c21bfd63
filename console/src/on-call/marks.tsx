// Acknowledging and silencing, and taking them back.
import { api, reply } from "../api/client";
import { useOperatedApps } from "../api/lists";
import { refresh } from "../api/query";
import { Field } from "../form/Field";
import { useForm } from "../form/form";
import { text as jobText } from "../jobs/text";
import { Button } from "../ui/Button";
import { ActionDialog } from "../ui/Dialog";
import { toastDone } from "../ui/Toast";
import { markLabels, text } from "./text";

export function AcknowledgeDialog({ job }: { job: string }) {
  const form = useForm("AcknowledgeRequest", markLabels, { jobs: [job] });
  async function acknowledge() {
    const { jobs, warnings } = await reply(api.POST("/alerts/acknowledge", { body: form.draft }));
    toastDone(text.acknowledgedCount(jobs.length), warnings);
  }
  return (
    <ActionDialog
      title={jobText.titled(text.acknowledge, job)}
      action={text.acknowledge}
      form={form}
      onSubmit={acknowledge}
    >
      <p>{text.acknowledgeHint}</p>
      <Field form={form} path="reason" />
    </ActionDialog>
  );
}

/** Without `job`, it asks which. */
export function SilenceDialog({ job }: { job?: string }) {
  const form = useForm("SilenceRequest", markLabels, { for: "2h", jobs: job && [job] });
  const apps = useOperatedApps();
  async function silence() {
    const { jobs, warnings } = await reply(api.POST("/alerts/silence", { body: form.draft }));
    toastDone(text.silencedCount(jobs.length), warnings);
  }
  return (
    <ActionDialog
      title={job ? jobText.titled(text.silence, job) : text.newSilence}
      action={text.silence}
      form={form}
      onSubmit={silence}
    >
      <p>{text.silenceHint}</p>
      {!job && (
        <>
          <Field form={form} path="jobs" />
          <Field form={form} path="app" kind="name" choices={apps} />
        </>
      )}
      <Field form={form} path="for" required />
      <Field form={form} path="reason" />
    </ActionDialog>
  );
}

export function UndoButton({ verb, job }: { verb: "unacknowledge" | "unsilence"; job: string }) {
  const undo = () => api.POST(`/alerts/${verb}`, { body: { jobs: [job] } }).then(refresh);
  return <Button label={text[verb]} look="quiet" onClick={undo} />;
}
