import type { components } from "./generated/openapi";

export type Schemas = components["schemas"];

export type App = Schemas["App"];
export type Executor = Schemas["Executor"];
export type Job = Schemas["Job"];
export type JobFields = Schemas["JobFields"];
export type Run = Schemas["Run"];
export type RunState = Run["state"];
export type Roles = Schemas["Caller"]["roles"];
export type Role = Roles[string];
export type Step = NonNullable<JobFields["steps"]>[number];

export interface Page<Item> {
  items: Item[];
  next?: string;
}

/** The API takes one item in place of a list. */
export const listOf = (value: string | string[] | undefined): string[] => [value ?? []].flat();

export const OPEN: RunState[] = ["pending", "running"];
/** A killed or skipped run was somebody's wish. */
export const WENT_WRONG: RunState[] = ["failed", "timed-out", "lost", "missed"];
/** Skipped instants are counted apart. */
export const ENDED: RunState[] = ["succeeded", ...WENT_WRONG, "killed"];

export const isOpen = (state: RunState): boolean => OPEN.includes(state);
