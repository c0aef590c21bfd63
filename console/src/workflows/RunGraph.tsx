import { api, reply } from "../api/client";
import { LIVE_MS, useQuery } from "../api/query";
import { isOpen, type Job, type Run, type Schemas } from "../api/types";
import { firingLink, jobLink, runLink } from "../core/links";
import { fullName } from "../jobs/parts";
import { text as jobText } from "../jobs/text";
import { mayOperate, RETRIABLE, RetryDialog, SkipDialog } from "../runs/RunActions";
import { text } from "../runs/text";
import { Button } from "../ui/Button";
import { openDialog } from "../ui/Dialog";
import { Card } from "../ui/Page";
import { State } from "../ui/State";
import { Graph, nodeOf } from "./Graph";

type StepState = Schemas["StepState"];

/** One that found its job paused or removed is skipped, and fails the workflow too. */
const hasFailed = ({ state, reason, firing }: StepState) =>
  state === "skipped" ? !!reason && !!firing : RETRIABLE.includes(state);

function StepActions({ run, step }: { run: Run; step: StepState }) {
  return (
    <>
      {hasFailed(step) && (
        <Button
          label={text.skipStep(step.name)}
          icon="skip"
          look="bare"
          onClick={() => openDialog(<SkipDialog run={run} step={step.name} />)}
        />
      )}
      {!isOpen(run.state) && (
        <Button
          label={text.retryFrom(step.name)}
          icon="retry"
          look="bare"
          onClick={() => openDialog(<RetryDialog run={run} step={step.name} />)}
        />
      )}
    </>
  );
}

/** What no page of a step's own would tell. */
function noteOn({ skipped_by, firing, message }: StepState): string | undefined {
  if (skipped_by) return text.skippedBy(skipped_by);
  return firing ? undefined : message;
}

/** A workflow's run, with the state of each step. */
export function RunGraph({ run, retriable }: { run: Run; retriable: boolean }) {
  const { steps = [] } = run;
  const nodes = steps.map((step) => ({
    ...step,
    href: step.firing ? firingLink(step.firing) : undefined,
    action: retriable && mayOperate(run) && <StepActions run={run} step={step} />,
  }));
  return (
    <>
      <Graph nodes={nodes} />
      {steps.filter(noteOn).map((step) => (
        <div key={step.name} class="outcome" data-state={step.state}>
          <b>{step.name}</b>
          <pre tabIndex={0}>{noteOn(step)}</pre>
        </div>
      ))}
    </>
  );
}

/** A workflow's steps, coloured by its latest run if that ran this version. */
export function LatestGraph({ workflow }: { workflow: Job }) {
  const query = { job: fullName(workflow), limit: 10 };
  const runs = useQuery(query, () => reply(api.GET("/runs", { params: { query } })), 2 * LIVE_MS);
  const run = runs.data?.items.find(
    ({ steps, started, job_version }) => steps && started && job_version === workflow.version,
  );
  const defined = (workflow.steps ?? []).map((step) => ({
    ...nodeOf(step),
    href: jobLink(step.job.includes("/") ? step.job : `${workflow.app}/${step.job}`),
  }));
  const latest = run && (
    <>
      <State of={run.state} />
      <a href={runLink(run.id)}>{jobText.latestRun}</a>
    </>
  );
  return (
    <Card title={jobText.graph} actions={latest} padded>
      {run ? <RunGraph run={run} retriable /> : <Graph nodes={defined} />}
    </Card>
  );
}
