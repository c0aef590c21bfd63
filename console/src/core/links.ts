// Every address of the console is made here.
import type { RunState } from "../api/types";

export type Filters = Record<string, string | undefined>;

export function link(parts: (string | number)[], filters: Filters = {}): string {
  const given = Object.entries(filters).filter((entry): entry is [string, string] => !!entry[1]);
  const query = new URLSearchParams(given).toString();
  return `#/${parts.map(encodeURIComponent).join("/")}${query && "?"}${query}`;
}

/** `job` is APP/NAME. */
export const jobLink = (job: string, ...rest: string[]) =>
  link(["jobs", ...job.split("/"), ...rest]);
export const versionLink = (job: string, version: number) =>
  link(["jobs", ...job.split("/"), "versions"], { version: String(version) });
export const appLink = (app: string, ...rest: string[]) => link(["apps", app, ...rest]);
export const runLink = (id: number) => link(["runs", id]);

/** Leads to the run that explains the firing's state, which need not be its first. */
export const firingLink = (id: number) => link(["firings", id]);

/** For a figure that counts jobs and workflows together. */
export const allJobsLink = (app?: string, state?: "paused" | "failing") =>
  link(["jobs"], { kind: "all", app, state });

/** The period of a figure, which counts runs by when they ended. */
export interface Span {
  since: string;
  until: string;
}

interface RunChoice {
  app?: string;
  job?: string;
  executor?: string;
  states?: RunState[];
  ended?: Span;
}

export const runsLink = ({ states, ended, ...names }: RunChoice = {}) =>
  link(["runs"], {
    ...names,
    state: states?.join(","),
    ended_since: ended?.since,
    ended_until: ended?.until,
  });
