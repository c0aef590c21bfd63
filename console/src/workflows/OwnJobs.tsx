// The jobs that a workflow's steps define. The node removes each when its step goes.
import type { Step } from "../api/types";
import { text } from "../jobs/text";
import { Notice } from "../ui/Notice";
import { Tags } from "../ui/State";
import { stepName } from "./Graph";

export const definesJob = (step: Step): boolean =>
  !!(step.handler ?? step.script ?? step.command ?? step.http);

/** Such a job is of the workflow's app, whether or not the step says so. */
export const stepDefining = (steps: Step[] | undefined, job: string): Step | undefined =>
  steps?.find((step) => stepName({ job: step.job }) === stepName({ job }) && definesJob(step));

export const jobsLost = (before: Step[] = [], after: Step[] = []): string[] =>
  before.flatMap((step) => (definesJob(step) && !stepDefining(after, step.job) ? step.job : []));

export function JobsLost({ of }: { of: string[] }) {
  if (!of.length) return null;
  return (
    <Notice tone="warn">
      <p>{text.jobsLost}</p>
      <p>
        <Tags of={of} />
      </p>
    </Notice>
  );
}
