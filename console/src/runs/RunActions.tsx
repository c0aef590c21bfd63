import { may } from "../api/access";
import { api, reply } from "../api/client";
import { useQuery } from "../api/query";
import { isOpen, type Run, type RunState } from "../api/types";
import { runLink } from "../core/links";
import { go } from "../core/router";
import { addressOf } from "../jobs/parts";
import { Button } from "../ui/Button";
import { ActionDialog, openDialog } from "../ui/Dialog";
import { Loaded } from "../ui/Notice";
import { Tags } from "../ui/State";
import { text } from "./text";

export const RETRIABLE: RunState[] = ["failed", "timed-out", "killed", "lost"];

export const mayOperate = (run: Run): boolean => may("operator", run.job.split("/")[0] ?? "");

function StepsToRun({ run: { id }, step }: { run: Run; step?: string }) {
  const params = { path: { id }, query: { step } };
  return (
    <Loaded query={useQuery(params, () => reply(api.GET("/runs/{id}/retry", { params })))}>
      {({ steps, on_failure }) => (
        <>
          <p>
            {steps.length ? text.retrySteps : text.retryNoStep} <Tags of={steps} />
          </p>
          {on_failure.length > 0 && (
            <p>
              {text.retryOnFailure} <Tags of={on_failure} />
            </p>
          )}
        </>
      )}
    </Loaded>
  );
}

export function RetryDialog({ run, step }: { run: Run; step?: string }) {
  async function retry() {
    const request = { params: { path: { id: run.id } }, body: { step } };
    go(runLink((await reply(api.POST("/runs/{id}/retry", request))).id));
  }
  const title = step ? text.retryFrom(step) : text.retryTitle(run.id);
  return (
    <ActionDialog title={title} action={text.retry} onSubmit={retry}>
      <p>{text.retryHint}</p>
      {run.steps && <StepsToRun run={run} step={step} />}
    </ActionDialog>
  );
}

export function SkipDialog({ run, step }: { run: Run; step: string }) {
  async function skip() {
    const request = { params: { path: { id: run.id } }, body: { step } };
    const { id } = await reply(api.POST("/runs/{id}/skip", request));
    if (id !== run.id) go(runLink(id));
  }
  return (
    <ActionDialog title={text.skipStep(step)} action={text.skip} onSubmit={skip}>
      <p>{text.skipHint}</p>
    </ActionDialog>
  );
}

const kill = ({ id }: Run) => api.POST("/runs/{id}/kill", { params: { path: { id } } });

/** For a firing that waits for its time. One with a key can be ended only by that. */
export function CancelButton({ run, look }: { run: Run; look: "quiet" | "danger" }) {
  const { id, key, job } = run;
  const [app = "", name = ""] = job.split("/");
  const cancel = () =>
    key
      ? api.POST("/apps/{app}/jobs/{name}/cancel", {
          params: addressOf({ app, name }),
          body: { key },
        })
      : kill(run);
  const dialog = (
    <ActionDialog
      title={text.cancelTitle(key ?? text.runNumber(id))}
      action={text.cancelFiring}
      decline={text.keepFiring}
      danger
      onSubmit={cancel}
      done={text.cancelled}
    >
      <p>{text.cancelHint}</p>
    </ActionDialog>
  );
  return <Button label={text.cancelFiring} look={look} onClick={() => openDialog(dialog)} />;
}

function KillDialog({ run }: { run: Run }) {
  return (
    <ActionDialog
      title={text.killTitle(run.id)}
      action={text.kill}
      danger
      onSubmit={() => kill(run)}
    >
      <p>{run.cause === "resident" ? text.killResidentHint : text.killHint}</p>
    </ActionDialog>
  );
}

/** Only the last attempt at a shard can be retried. */
export function RunActions({ run, isLast }: { run: Run; isLast: boolean }) {
  if (!mayOperate(run)) return null;
  if (run.waits_for === "time") return <CancelButton run={run} look="danger" />;
  if (isOpen(run.state))
    return (
      <Button
        label={text.kill}
        icon="stop"
        look="danger"
        onClick={() => openDialog(<KillDialog run={run} />)}
      />
    );
  if (!isLast || run.cause === "resident" || !RETRIABLE.includes(run.state)) return null;
  return (
    <Button
      label={text.retry}
      icon="retry"
      look="primary"
      onClick={() => openDialog(<RetryDialog run={run} />)}
    />
  );
}
