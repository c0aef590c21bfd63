import { api, asApiError, reply } from "../api/client";
import type { Job, JobFields, Step } from "../api/types";
import { discardDrafts } from "../core/drafts";
import { link } from "../core/links";
import { go } from "../core/router";
import { common } from "../core/text";
import { ConflictNotice } from "../form/ConflictNotice";
import { useEdit } from "../form/edit";
import { FormFrame } from "../form/FormFrame";
import { useDifference } from "../jobs/Difference";
import { addressOf, fullName, pageOf } from "../jobs/parts";
import { Button } from "../ui/Button";
import { ActionDialog, confirmRemoval, openDialog } from "../ui/Dialog";
import { toastDone } from "../ui/Toast";
import { stepName } from "../workflows/Graph";
import { definesJob, JobsLost, jobsLost, stepDefining } from "../workflows/OwnJobs";
import { closeJob, fieldsOf, type JobEdit, openJob } from "./draft";
import { jobLabels } from "./labels";
import { fieldsOfOtherModes, type Modes } from "./modes";
import { Paste } from "./Paste";
import { Alerts, Basics, Policies } from "./sections";
import { Steps } from "./Steps";
import { text } from "./text";
import { What } from "./What";
import { When } from "./When";
import { Where } from "./Where";

/** Left out, the stored `secret_keys` would be kept. */
const clearing = <Fields extends JobFields | Step>(fields: Fields, stored?: Job | Step): Fields =>
  stored?.secret_keys ? { ...fields, secret_keys: fields.secret_keys ?? [] } : fields;

function put({ fields, base }: JobEdit, headers: Record<string, string>): Promise<Job> {
  const { app = "", name = "" } = fields;
  const steps = fields.steps?.map((step) =>
    definesJob(step) ? clearing(step, stepDefining(base?.steps, step.job)) : step,
  );
  const body = { ...clearing(fields, base), steps };
  if (base && base.name !== name) body.renamed_from = base.name;
  const request = { params: addressOf({ app, name }), headers, body };
  return reply(api.PUT("/apps/{app}/jobs/{name}", request));
}

function JobConflict({ form: { conflict, base }, stored }: { form: JobEdit; stored?: Job | null }) {
  const changes = useDifference(stored, { from: base?.version, to: stored?.version }).data;
  return (
    <ConflictNotice
      of={conflict}
      wholes={fieldsOfOtherModes}
      nameOf={(step) => stepName(step as Step)}
      changedSecrets={changes?.flatMap(({ field, secret }) => (secret ? field : []))}
    />
  );
}

export function RemoveJobButton({ job }: { job: Job }) {
  async function remove() {
    await api.DELETE("/apps/{app}/jobs/{name}", { params: addressOf(job) });
    discardDrafts();
    go(link([job.steps ? "workflows" : "jobs"]));
  }
  return (
    <Button
      label={common.remove}
      look="danger"
      onClick={() => confirmRemoval(fullName(job), remove, <JobsLost of={jobsLost(job.steps)} />)}
    />
  );
}

/** `stored` may move on while the form is open. A new job has `blank` instead. */
export function JobEditor({ stored, blank }: { stored?: Job | null; blank?: JobFields }) {
  const subject = { stored, blank, fieldsOf, open: openJob, close: closeJob };
  const form = useEdit("JobFields", jobLabels, subject);
  const { base, fields } = form;

  async function save() {
    const job = await form.save((headers) => put(form, headers));
    go(pageOf(job));
    toastDone(common.saved, job.status.warnings);
  }
  async function saveOrAsk() {
    const lost = jobsLost(base?.steps, fields.steps);
    if (!lost.length) return save();
    // A refusal is shown in the editor, which has the fields at fault.
    const confirmed = () => save().catch((error: unknown) => form.setProblem(asApiError(error)));
    openDialog(
      <ActionDialog
        title={text.loseJobsTitle}
        action={text.saveAndRemove}
        danger
        onSubmit={confirmed}
      >
        <JobsLost of={lost} />
        <p>{text.loseJobsHint}</p>
      </ActionDialog>,
    );
  }
  const modes = form.get("modes") as Modes;
  const section = {
    form,
    modes,
    setModes: (changes: Partial<Modes>) => form.set("modes", { ...modes, ...changes }),
  };
  const workflow = !!fields.steps;
  const buttons = (
    <>
      {stored && <RemoveJobButton job={stored} />}
      <Button
        label={common.cancel}
        href={stored ? pageOf(stored) : link([workflow ? "workflows" : "jobs"])}
      />
      <Button label={base ? common.save : text.create} look="primary" submit />
    </>
  );
  return (
    <div class="editor">
      <FormFrame form={form} onSubmit={saveOrAsk} buttons={buttons}>
        {form.conflict && <JobConflict form={form} stored={stored} />}
        {!base && <Paste form={form} />}
        <Basics form={form} isNew={!base} />
        {workflow ? <Steps form={form} /> : <What {...section} />}
        <When {...section} fields={fields} base={base} />
        {!workflow && <Where {...section} />}
        <Policies form={form} workflow={workflow} fields={fields} />
        <Alerts form={form} />
      </FormFrame>
    </div>
  );
}
