import { may } from "../api/access";
import { api, reply } from "../api/client";
import { useQuery, useSettled } from "../api/query";
import type { Job, Schemas } from "../api/types";
import { Field, Fields } from "../form/Field";
import { useForm } from "../form/form";
import { Button } from "../ui/Button";
import { ActionDialog, openDialog } from "../ui/Dialog";
import { Notice, Warnings } from "../ui/Notice";
import { Time } from "../ui/Time";
import { toastDone } from "../ui/Toast";
import { addressOf, fullName } from "./parts";
import { backfillLabels, text } from "./text";

export function BackfillDialog({ job }: { job: Job }) {
  const form = useForm("BackfillRequest", backfillLabels, { from: "now-1d", to: "now" });
  const send = (body: Schemas["BackfillRequest"]) =>
    reply(api.POST("/apps/{app}/jobs/{name}/backfill", { params: addressOf(job), body }));
  const settled = useSettled(form.draft);
  const plan = useQuery(settled, () => send({ ...settled, dry_run: true }));
  const instants = plan.data?.instants ?? [];
  const underWay = (plan.data?.open ?? 0) + (plan.data?.waiting ?? 0);
  async function backfill() {
    const { instants, warnings } = await send(form.draft);
    toastDone(text.backfillQueued(instants.length), warnings);
  }
  return (
    <ActionDialog
      title={text.titled(text.backfill, fullName(job))}
      action={text.backfill}
      form={form}
      onSubmit={backfill}
    >
      <p>{text.backfillHint(job.zone ?? "")}</p>
      <div class="fields">
        <Fields form={form} paths={["from", "to"]} />
        <Field form={form} path="force" wide />
      </div>
      <Notice tone={plan.error ? "warn" : "info"}>
        <p>
          {plan.error?.message ?? text.backfillPlan(instants.length, plan.data?.succeeded ?? 0)}
        </p>
        {underWay > 0 && <p>{text.backfillUnderWay(underWay)}</p>}
        {instants.length > 0 && (
          <p>
            <Time of={instants[0]} /> → <Time of={instants.at(-1)} />
          </p>
        )}
      </Notice>
      <Warnings of={plan.data?.warnings} />
    </ActionDialog>
  );
}

function CancelDialog({ job }: { job: Job }) {
  async function cancel() {
    const request = { params: addressOf(job), body: {} };
    const done = await reply(api.POST("/apps/{app}/jobs/{name}/backfill/cancel", request));
    toastDone(text.backfillCancelled(done.cancelled), done.warnings);
  }
  return (
    <ActionDialog title={text.cancelBackfill} action={text.cancelBackfill} danger onSubmit={cancel}>
      <p>{text.cancelBackfillHint}</p>
    </ActionDialog>
  );
}

export function WaitingBackfill({ job }: { job: Job }) {
  const { backfill } = job.status;
  if (!backfill) return null;
  return (
    <Notice tone="info">
      <b>{text.backfillWaiting(backfill.count)}</b>
      <div class="row">
        <Time of={backfill.first} /> → <Time of={backfill.last} />
        {may("operator", job.app) && (
          <Button
            label={text.cancelBackfill}
            onClick={() => openDialog(<CancelDialog job={job} />)}
          />
        )}
      </div>
    </Notice>
  );
}
