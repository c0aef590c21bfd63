// A job has one kind of schedule, of work and of placement. While it is edited, the draft keeps
// the fields of the other kinds too, so that a change of mind loses nothing.
import type { JobFields, Step } from "../api/types";
import { type Draft, same, without, withValue } from "../form/draft";
import type { Form, PathOf } from "../form/form";

export type JobForm = Form<"JobFields">;
export type JobPath = PathOf<"JobFields">;

const OF_PROCESS = ["user", "dir", "env", "artifact", "image", "sandbox"];
const ON_AGENT = [...OF_PROCESS, "resources", "output_limit", "when_cut_off"];
const OF_OWN_WORK = ["secret_keys", "labels", "timeout", "retries", "retry_delay"];

/** These speak of instants, or of a run's end. A resident job has neither. */
const NOT_RESIDENT = [
  ...["initial_delay", "starts", "ends", "calendar", "calendar_roll", "open_day", "jitter", "hook"],
  ...["overlap", "overlap_scope", "queue_limit", "misfire", "misfire_after"],
  ...["retries", "timeout", "then", "warn_after", "expect_success_within"],
];

const FIELDS = {
  schedule: {
    cron: ["cron", "cron_dialect"],
    every: ["every"],
    fixed_delay: ["fixed_delay"],
    at: ["at"],
    resident: ["resident"],
    none: [],
  },
  work: {
    script: ["script", ...ON_AGENT],
    command: ["command", "context_argument", ...ON_AGENT],
    http: ["http"],
    handler: ["handler", "properties", "resources", "output_limit", "when_cut_off"],
  },
  placement: { shards: ["shards"], route: ["route"] },
};

const STEP_FIELDS = {
  job: [],
  script: ["script", ...OF_PROCESS, ...OF_OWN_WORK],
  command: ["command", ...OF_PROCESS, ...OF_OWN_WORK],
  http: ["http", ...OF_OWN_WORK],
  handler: ["handler", ...OF_OWN_WORK],
};

type Aspect = keyof typeof FIELDS;

const ASPECTS = Object.keys(FIELDS) as Aspect[];

export type Modes = { [Key in Aspect]: keyof (typeof FIELDS)[Key] } & {
  hook: boolean;
  sandbox: boolean;
};

export interface StepModes {
  work: keyof typeof STEP_FIELDS;
  sandbox: boolean;
}

export interface SectionProps {
  form: JobForm;
  modes: Modes;
  setModes: (changes: Partial<Modes>) => void;
}

export function modesOf(job: JobFields): Modes {
  const given = <Key extends keyof JobFields>(...keys: Key[]) => keys.find((key) => key in job);
  return {
    schedule: given("cron", "every", "fixed_delay", "at") ?? (job.resident ? "resident" : "none"),
    work: given("script", "command", "http") ?? (job.image ? "command" : "handler"),
    placement: given("shards") ?? "route",
    hook: !!job.hook,
    sandbox: !!job.sandbox,
  };
}

export const modesOfStep = (step: Step): StepModes => ({
  work: (["script", "command", "http", "handler"] as const).find((key) => key in step) ?? "job",
  sandbox: !!step.sandbox,
});

const fieldsOfAll = (kinds: Record<string, string[]>) => Object.values(kinds).flat();

const fieldsOfOthers = (kinds: Record<string, string[]>, chosen: string) =>
  fieldsOfAll(kinds).filter((field) => !kinds[chosen]?.includes(field));

/** A part such as `sandbox` is on by being there, even with nothing in it. */
const switched = (draft: Draft, part: string, on: boolean): Draft =>
  withValue(draft, part, on ? (draft[part] ?? {}) : undefined);

/** The draft without the fields of the kinds that are not chosen. */
export function chosenFields(draft: Draft, modes: Modes): JobFields {
  const resident = modes.schedule === "resident";
  const parts = switched(switched(draft, "hook", modes.hook), "sandbox", modes.sandbox);
  return without({ ...parts, resident }, [
    ...ASPECTS.flatMap((aspect) => fieldsOfOthers(FIELDS[aspect], modes[aspect])),
    ...(resident ? NOT_RESIDENT : []),
  ]);
}

export const chosenOfStep = (step: Draft, { work, sandbox }: StepModes): Draft =>
  without(switched(step, "sandbox", sandbox), fieldsOfOthers(STEP_FIELDS, work));

/** For each aspect in which two edits chose different kinds, the fields of all its kinds. */
export function fieldsOfOtherModes(mine: Draft, theirs: Draft): string[][] {
  const [a, b] = [modesOf(mine), modesOf(theirs)];
  return ASPECTS.filter((aspect) => a[aspect] !== b[aspect]).map((aspect) => [
    ...fieldsOfAll(FIELDS[aspect]),
    ...([a[aspect], b[aspect]].includes("resident") ? NOT_RESIDENT : []),
  ]);
}

export const isResident = (form: JobForm): boolean =>
  (form.get("modes") as Modes).schedule === "resident";

/** Those of the paths that go with the job's kind of schedule. */
export const applying = (form: JobForm, paths: JobPath[]): JobPath[] =>
  paths.filter((path) => !isResident(form) || !NOT_RESIDENT.includes(path));

export const defaultScope = ({ route }: JobFields): string =>
  route?.toLowerCase() === "broadcast" ? "executor" : "cluster";

/** A stored job comes with every default spelled out. Those do not count. */
export const inUse = (form: JobForm, paths: readonly JobPath[]): boolean =>
  paths.some(
    (path) => form.get(path) !== undefined && !same(form.get(path), form.shapeOf(path).default),
  );
