import { api, reply } from "../api/client";
import { namesOf, useExecutors } from "../api/lists";
import type { Job } from "../api/types";
import { hasDraft } from "../core/drafts";
import { formatTime, viewerZone } from "../core/format";
import { runLink } from "../core/links";
import { go } from "../core/router";
import { own } from "../form/draft";
import { Field } from "../form/Field";
import { Fold } from "../form/Fold";
import { type Form, useForm } from "../form/form";
import { LinesInput } from "../form/inputs";
import { Labelled } from "../form/Labelled";
import { ActionDialog } from "../ui/Dialog";
import { Notice } from "../ui/Notice";
import { toast, toastDone } from "../ui/Toast";
import { addressOf, fullName } from "./parts";
import { text, triggerLabels } from "./text";

function Inputs({
  form,
  declared = {},
}: {
  form: Form<"TriggerRequest">;
  declared: Job["inputs"];
}) {
  const given = form.draft.inputs ?? {};
  const names = Object.keys(declared);
  if (!names.length) return null;
  return (
    <>
      {names.map((name) => (
        <Labelled key={name} label={name} errors={form.errorsAt(`inputs.${name}`)}>
          {(control) => (
            <LinesInput
              control={control}
              placeholder={declared[name]}
              value={own(given, name) as string | undefined}
              onChange={(value) => form.set(`inputs.${name}`, value)}
            />
          )}
        </Labelled>
      ))}
      <small>{text.inputsHint}</small>
    </>
  );
}

export function TriggerDialog({ job }: { job: Job }) {
  const form = useForm("TriggerRequest", triggerLabels);
  const executors = namesOf(useExecutors(job.app).data);
  async function trigger() {
    const request = { params: addressOf(job), body: form.draft };
    const { firing, due, existing, warnings } = await reply(
      api.POST("/apps/{app}/jobs/{name}/trigger", request),
    );
    if (!hasDraft("page")) go(runLink(firing));
    const delayed = form.draft.at && due && text.delayedUntil(formatTime(due), viewerZone);
    if (existing) toast(text.keyKnown, "warn");
    else toastDone(delayed ?? text.triggeredCount(1), warnings);
  }
  const { zone = "" } = job;
  const title = text.titled(text.trigger, fullName(job));
  return (
    <ActionDialog title={title} action={text.trigger} form={form} onSubmit={trigger}>
      {hasDraft("page") && <Notice tone="warn">{text.triggerSaved}</Notice>}
      <Inputs form={form} declared={job.inputs} />
      <Field form={form} path="params" kind="lines" placeholder={job.params} />
      <Fold title={text.moreOptions} inUse={["at", "key", "due", "executor"].some(form.get)}>
        <Field form={form} path="at" placeholder="+30m" hint={text.delayHint(zone)} wide />
        <Field form={form} path="key" wide />
        <Field form={form} path="due" hint={text.dueHint(zone)} wide />
        {!job.steps && <Field form={form} path="executor" kind="name" choices={executors} wide />}
      </Fold>
    </ActionDialog>
  );
}
