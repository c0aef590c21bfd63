// The parts of a step beyond its place in the graph: its data, and work of its own.
import type { JobFields, Step } from "../api/types";
import { type Draft, valueAt, withValue } from "../form/draft";
import { Fold } from "../form/Fold";
import { NumberInput, TextInput } from "../form/inputs";
import { Labelled } from "../form/Labelled";
import { MapInput } from "../form/Rows";
import { stepDefining } from "../workflows/OwnJobs";
import type { DraftStep } from "./draft";
import type { JobForm, JobPath, StepModes } from "./modes";
import { FoldedFields } from "./sections";
import { text } from "./text";
import { Isolation, WORKS } from "./What";

const POLICIES: JobPath[] = ["timeout", "retries", "retry_delay", "labels", "secret_keys"];

/** A step's own fields are named as a job's, so the job's controls can edit them. */
export function formOfStep(
  workflow: JobForm,
  index: number,
  step: DraftStep,
  replace: (step: DraftStep) => void,
): JobForm {
  const draft: Draft = { ...step };
  // The node keeps a step's secrets by the job that it defines.
  const stored = stepDefining(workflow.storedAt("steps") as Step[] | undefined, step.job);
  const errorsAt = (path: string) => workflow.errorsAt(`steps[${index}].${path}`);
  return {
    ...workflow,
    draft: { ...draft, app: workflow.draft.app } as JobFields,
    get: (path) => valueAt(draft, path),
    set: (path, value) => replace(withValue(draft, path, value) as unknown as DraftStep),
    change: (update) => replace(update(draft) as unknown as DraftStep),
    storedAt: (path) => stored && valueAt(stored, path),
    errorsAt,
  };
}

export function OwnWork({ form }: { form: JobForm }) {
  const { work, sandbox } = form.get("modes") as StepModes;
  if (work === "job") return null;
  const Work = WORKS[work];
  return (
    <>
      <div class="fields">
        <Work form={form} />
      </div>
      {(work === "script" || work === "command") && (
        <>
          <FoldedFields title={text.stepOnAgent} form={form} paths={["user", "dir", "env"]} />
          <Isolation
            form={form}
            sandbox={sandbox}
            onSandbox={(on) => form.set("modes.sandbox", on)}
          />
        </>
      )}
      <FoldedFields title={text.stepPolicies} form={form} paths={POLICIES} />
    </>
  );
}

export function StepData({ form, step }: { form: JobForm; step: DraftStep }) {
  const field = (path: keyof Step) => ({ path, errors: form.errorsAt(path) });
  const setter = (path: keyof Step) => (value: unknown) => form.set(path, value);
  return (
    <Fold title={text.stepData} inUse={!!(step.inputs ?? step.for_each)}>
      <Labelled label={text.stepInputs} hint={text.stepInputsHint} {...field("inputs")} wide>
        {(control) => (
          <MapInput control={control} value={step.inputs} onChange={setter("inputs")} />
        )}
      </Labelled>
      <Labelled label={text.forEach} hint={text.forEachHint} {...field("for_each")}>
        {(control) => (
          <TextInput control={control} value={step.for_each} onChange={setter("for_each")} />
        )}
      </Labelled>
      <Labelled label={text.maxParallel} {...field("max_parallel")}>
        {(control) => (
          <NumberInput
            control={control}
            value={step.max_parallel}
            onChange={setter("max_parallel")}
          />
        )}
      </Labelled>
    </Fold>
  );
}
