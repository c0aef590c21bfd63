import { api, reply } from "../api/client";
import { namesOf, useExecutors } from "../api/lists";
import type { Job } from "../api/types";
import { hasDraft } from "../core/drafts";
import { runLink } from "../core/links";
import { go } from "../core/router";
import { Field } from "../form/Field";
import { Fold } from "../form/Fold";
import { useForm } from "../form/form";
import { ActionDialog } from "../ui/Dialog";
import { Notice } from "../ui/Notice";
import { addressOf, fullName } from "./parts";
import { text, triggerLabels } from "./text";

export function TriggerDialog({ job }: { job: Job }) {
  const form = useForm("TriggerRequest", triggerLabels);
  const executors = namesOf(useExecutors(job.app).data);
  async function trigger() {
    const request = { params: addressOf(job), body: form.draft };
    const triggered = await reply(api.POST("/apps/{app}/jobs/{name}/trigger", request));
    if (!hasDraft("page")) go(runLink(triggered.firing));
    return triggered;
  }
  const title = text.titled(text.trigger, fullName(job));
  return (
    <ActionDialog
      title={title}
      action={text.trigger}
      form={form}
      onSubmit={trigger}
      done={text.triggeredCount(1)}
    >
      {hasDraft("page") && <Notice tone="warn">{text.triggerSaved}</Notice>}
      <Field form={form} path="params" kind="lines" placeholder={job.params} />
      <Fold title={text.moreOptions}>
        <Field form={form} path="due" wide />
        {!job.steps && <Field form={form} path="executor" kind="name" choices={executors} wide />}
      </Fold>
    </ActionDialog>
  );
}
