// A job as the editor holds it. Its draft has the chosen modes too, and its steps need each other
// by key, so that a name may pass through another step's while it is typed.
import { type Job, type JobFields, listOf, type Step } from "../api/types";
import { type Draft, without, withValue } from "../form/draft";
import type { Edit } from "../form/edit";
import { editable } from "../form/form";
import { stepName } from "../workflows/Graph";
import { withRenames } from "./mentions";
import {
  chosenFields,
  chosenOfStep,
  defaultScope,
  type Modes,
  modesOf,
  modesOfStep,
  type StepModes,
} from "./modes";

/** A need that names no step stays a name, for the node to refuse. */
export type Need = number | string;

export interface DraftStep extends Omit<Step, "needs"> {
  key: number;
  /** The name that the draft's texts have for it, until `followRenames`. */
  mentionedAs?: string;
  modes: StepModes;
  needs?: Need[];
}

interface JobDraft extends Omit<JobFields, "steps"> {
  modes: Modes;
  steps?: DraftStep[];
  /** YAML that has not been read into the form yet. */
  pasted?: string;
}

export type JobEdit = Edit<"JobFields", Job>;

/**
 * Left out, `paused` keeps its stored value, so that saving never undoes a colleague's pause,
 * `overlap_scope` follows the route, and the node dates the script.
 */
export function fieldsOf(job: Job): JobFields {
  const implied = job.overlap_scope === defaultScope(job) ? ["overlap_scope"] : [];
  const fields = without(editable(job), ["paused", "script.changed", ...implied]);
  const steps = job.steps?.map((step) => without(step, ["script.changed"]));
  return withValue(fields, "steps", steps);
}

/** Without what would tie it to a stored job. */
export const asNewJob = (fields: JobFields): JobFields => without(fields, ["id", "renamed_from"]);

export const nameOfNeed = (steps: DraftStep[], need: Need): string => {
  const step = steps.find(({ key }) => key === need);
  return step ? stepName(step) : String(need);
};

export function openJob(fields: JobFields): Draft {
  const keys = new Map(fields.steps?.map((step, key) => [stepName(step), key]));
  const steps = fields.steps?.map(({ needs, ...step }, key) => ({
    ...step,
    key,
    mentionedAs: stepName(step) || undefined,
    modes: modesOfStep(step),
    needs: needs && listOf(needs).map((name) => keys.get(name) ?? name),
  }));
  return { ...fields, modes: modesOf(fields), steps };
}

/** Puts the steps' present names into the texts that mention them, once no two have the same. */
export function followRenames(draft: Draft): Draft {
  const { steps = [] } = draft as unknown as JobDraft;
  const nameOf = (step: DraftStep) => stepName(step) || step.mentionedAs;
  const names = steps.flatMap((step) => nameOf(step) ?? []);
  const renamed = steps.filter((step) => nameOf(step) !== step.mentionedAs);
  if (!renamed.length || new Set(names).size < names.length) return draft;
  const renames = new Map(
    renamed.flatMap((step) => (step.mentionedAs ? [[step.mentionedAs, stepName(step)]] : [])),
  );
  return {
    ...withRenames(draft, renames),
    steps: steps.map((step) => ({ ...withRenames(step, renames), mentionedAs: nameOf(step) })),
  };
}

export function closeJob(draft: Draft): JobFields {
  const followed = followRenames(without(draft, ["pasted"]));
  const { modes, steps, ...fields } = followed as unknown as JobDraft;
  const named = steps?.map((step) => ({
    ...chosenOfStep(without({ ...step }, ["key", "mentionedAs", "modes"]), step.modes),
    needs: step.needs?.map((need) => nameOfNeed(steps, need)),
  }));
  return chosenFields(named ? { ...fields, steps: named } : fields, modes);
}
