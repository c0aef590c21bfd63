import { useState } from "preact/hooks";
import { api, reply } from "../api/client";
import { useQuery, useSettled } from "../api/query";
import type { Step } from "../api/types";
import { common } from "../core/text";
import { Field } from "../form/Field";
import { ChoiceInput, LinesInput, TextInput } from "../form/inputs";
import { Labelled } from "../form/Labelled";
import { Rows } from "../form/Rows";
import { Button } from "../ui/Button";
import { Card } from "../ui/Page";
import { Graph, type GraphNode, stepName } from "../workflows/Graph";
import { type DraftStep, followRenames, nameOfNeed, type Need } from "./draft";
import type { JobForm } from "./modes";
import { FoldedFields } from "./sections";
import { formOfStep, OwnWork, StepData } from "./StepWork";
import { stepWorks, text } from "./text";

const WHENS: Step["when"][] = ["success", "failure", "always"];

/** Jobs that match what is being typed, named as a step of `app` would name them. */
function useJobChoices(app: string | undefined, typed: string): string[] {
  const q = useSettled(typed).split("/").at(-1) || undefined;
  const read = () => reply(api.GET("/jobs", { params: { query: { q, limit: 20 } } }));
  const jobs = useQuery(q, read).data?.items ?? [];
  return jobs.map((job) => (job.app === app ? job.name : `${job.app}/${job.name}`));
}

function Needs(props: {
  id: string;
  step: DraftStep;
  among: DraftStep[];
  onChange: (needs: Need[]) => void;
}) {
  const { step, among, onChange } = props;
  const { needs = [] } = step;
  const offered = among.filter(
    (other) => other !== step && stepName(other) && !needs.includes(other.key),
  );
  return (
    <div class="needs row">
      {needs.map((need) => (
        <span class="tag">
          {nameOfNeed(among, need)}
          <Button
            label={`${common.remove} ${nameOfNeed(among, need)}`}
            icon="cross"
            look="bare"
            onClick={() => onChange(needs.filter((other) => other !== need))}
          />
        </span>
      ))}
      <select
        id={props.id}
        value=""
        onChange={({ currentTarget: { selectedIndex } }) => {
          const chosen = offered[selectedIndex - 1];
          if (chosen) onChange([...needs, chosen.key]);
        }}
      >
        <option value="">{common.add}…</option>
        {offered.map((other) => (
          <option key={other.key}>{stepName(other)}</option>
        ))}
      </select>
    </div>
  );
}

function forgetRemoved(steps: DraftStep[]): DraftStep[] {
  const keys = new Set(steps.map(({ key }) => key));
  const stays = (need: Need) => typeof need === "string" || keys.has(need);
  return steps.map((step) => ({ ...step, needs: step.needs?.filter(stays) }));
}

const nodeOf = (step: DraftStep): GraphNode => ({
  ...step,
  name: stepName(step),
  needs: step.needs ?? [],
});

export function Steps({ form }: { form: JobForm }) {
  const steps = form.get("steps") as DraftStep[];
  const [typed, setTyped] = useState("");
  const jobs = useJobChoices(form.draft.app, typed);
  // Not at each key, since a name may pass through another that the texts mention.
  const follow = () => form.change(followRenames);

  function stepFields(step: DraftStep, replace: (step: DraftStep) => void, index: number) {
    const own = formOfStep(form, index, step, replace);
    const errors = own.errorsAt;
    const definesJob = step.modes.work !== "job";
    function setJob(job = "") {
      setTyped(job);
      replace({ ...step, job });
    }
    return (
      <div key={step.key} class="step stack">
        <div class="fields">
          <Labelled
            label={text.stepJob}
            hint={definesJob ? text.ownJob : undefined}
            errors={errors("job")}
          >
            {(control) => (
              <TextInput
                control={{ ...control, required: true }}
                choices={definesJob ? [] : jobs}
                value={step.job}
                onChange={setJob}
                onDone={follow}
              />
            )}
          </Labelled>
          <Labelled label={text.stepWork}>
            {(control) => (
              <select
                {...control}
                value={step.modes.work}
                onChange={(event) => own.set("modes.work", event.currentTarget.value)}
              >
                {Object.entries(stepWorks).map(([work, label]) => (
                  <option value={work}>{label}</option>
                ))}
              </select>
            )}
          </Labelled>
          <Labelled label={text.stepName} errors={errors("name")}>
            {(control) => (
              <TextInput
                control={control}
                placeholder={stepName(step)}
                value={step.name}
                onChange={(name) => replace({ ...step, name })}
                onDone={follow}
              />
            )}
          </Labelled>
          <Labelled label={text.stepNeeds} errors={errors("needs")}>
            {({ id }) => (
              <Needs
                id={id}
                step={step}
                among={steps}
                onChange={(needs) => replace({ ...step, needs })}
              />
            )}
          </Labelled>
          <Labelled label={text.stepWhen} errors={errors("when")}>
            {(control) => (
              <ChoiceInput
                control={control}
                choices={WHENS as string[]}
                placeholder="success"
                value={step.when}
                onChange={(when) => replace({ ...step, when: when as Step["when"] })}
              />
            )}
          </Labelled>
          <Labelled label={common.params} errors={errors("params")} wide>
            {(control) => (
              <LinesInput
                control={control}
                value={step.params}
                onChange={(params) => replace({ ...step, params })}
              />
            )}
          </Labelled>
        </div>
        <OwnWork form={own} />
        <StepData form={own} step={step} />
      </div>
    );
  }
  const blank: DraftStep = {
    job: "",
    key: Math.max(-1, ...steps.map(({ key }) => key)) + 1,
    modes: { work: "job", sandbox: false },
  };
  return (
    <Card title={text.steps} padded>
      <Graph nodes={useSettled(steps.filter((step) => step.job).map(nodeOf))} />
      <Rows
        rows={steps}
        blank={blank}
        add={text.addStep}
        onChange={(next) => form.set("steps", forgetRemoved(next))}
      >
        {stepFields}
      </Rows>
      <Field form={form} path="params" />
      <FoldedFields title={common.inputs} form={form} paths={["inputs"]} />
    </Card>
  );
}
