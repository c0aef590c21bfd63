// A job has one kind of schedule, of work and of placement. While it is edited, the draft keeps
// the fields of the other kinds too, so that a change of mind loses nothing.
import type { JobFields } from "../api/types";
import { type Draft, same, without } from "../form/draft";
import type { Form, PathOf } from "../form/form";

export type JobForm = Form<"JobFields">;
export type JobPath = PathOf<"JobFields">;

const ON_AGENT = ["user", "dir", "env", "resources", "output_limit", "when_cut_off"];

const FIELDS = {
  schedule: {
    cron: ["cron", "cron_dialect"],
    every: ["every"],
    fixed_delay: ["fixed_delay"],
    at: ["at"],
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

export type Modes = { [Aspect in keyof typeof FIELDS]: keyof (typeof FIELDS)[Aspect] };

export interface SectionProps {
  form: JobForm;
  modes: Modes;
  setModes: (changes: Partial<Modes>) => void;
}

export function modesOf(job: JobFields): Modes {
  const given = <Key extends keyof JobFields>(...keys: Key[]) => keys.find((key) => key in job);
  return {
    schedule: given("cron", "every", "fixed_delay", "at") ?? "none",
    work: given("script", "command", "http") ?? "handler",
    placement: given("shards") ?? "route",
  };
}

/** The draft without the fields of the kinds that are not chosen. */
export function chosenFields(draft: Draft, modes: Modes): JobFields {
  const kept: string[] = [
    ...FIELDS.schedule[modes.schedule],
    ...FIELDS.work[modes.work],
    ...FIELDS.placement[modes.placement],
  ];
  const all = Object.values(FIELDS).flatMap((kinds) => Object.values<string[]>(kinds).flat());
  return without(
    draft,
    all.filter((field) => !kept.includes(field)),
  );
}

/** For each aspect in which two edits chose different kinds, the fields of all its kinds. */
export function fieldsOfOtherModes(mine: Draft, theirs: Draft): string[][] {
  const [a, b] = [modesOf(mine), modesOf(theirs)];
  return (Object.keys(FIELDS) as (keyof Modes)[])
    .filter((aspect) => a[aspect] !== b[aspect])
    .map((aspect) => Object.values<string[]>(FIELDS[aspect]).flat());
}

export const defaultScope = ({ route }: JobFields): string =>
  route?.toLowerCase() === "broadcast" ? "executor" : "cluster";

/** A stored job comes with every default spelled out. Those do not count. */
export const inUse = (form: JobForm, paths: readonly JobPath[]): boolean =>
  paths.some(
    (path) => form.get(path) !== undefined && !same(form.get(path), form.shapeOf(path).default),
  );
