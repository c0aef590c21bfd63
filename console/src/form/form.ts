import { useState } from "preact/hooks";
import type { ApiError } from "../api/client";
import { shapes } from "../api/generated/shapes";
import type { Schemas } from "../api/types";
import { useDraft } from "../core/drafts";
import { type Draft, isWithin, own, same, valueAt, without, withValue } from "./draft";

export interface Shape {
  kind: string;
  choices?: readonly string[];
  default?: string | number | boolean;
}

/** A field's name, and perhaps a hint. */
export type Label = readonly string[];

export type FormName = keyof typeof shapes;
export type PathOf<Name extends FormName> = keyof (typeof shapes)[Name] & string;

export type Labels<Name extends FormName> = Record<PathOf<Name>, Label>;

export interface Submission {
  problem?: ApiError;
  setProblem: (problem?: ApiError) => void;
  /** It rises when the whole draft is replaced, so that controls forget what they hold. */
  serial?: number;
}

export interface Form<Name extends FormName> extends Submission {
  /** It has the request's type, but only the node knows whether it is valid. */
  draft: Schemas[Name];
  get: (path: string) => unknown;
  set: (path: string, value: unknown) => void;
  /** For a change that spans fields. */
  change: (update: (old: Draft) => Draft) => void;
  /** What the node has for this field, if the form edits something stored. */
  storedAt: (path: string) => unknown;
  shapeOf: (path: PathOf<Name>) => Shape;
  /** Empty for a path that is no field. */
  kindOf: (path: string) => string;
  labelOf: (path: PathOf<Name>) => Label;
  /** What the node said of this field, or of a part of it. */
  errorsAt: (path: string) => string[];
}

export function useSubmission(): Submission {
  const [problem, setProblem] = useState<ApiError>();
  return { problem, setProblem };
}

/** A reply's own fields, which a request must not send back. */
export const editable = (stored: object): Draft => without({ ...stored }, ["version", "status"]);

/** The fields of one of the API's request bodies, over a draft that the caller holds. */
export function useFields<Name extends FormName>(
  name: Name,
  labels: Labels<Name>,
  draft: Draft,
  change: (update: (old: Draft) => Draft) => void,
): Form<Name> {
  const submission = useSubmission();
  const errors = submission.problem?.errors ?? [];
  return {
    ...submission,
    draft: draft as Schemas[Name],
    get: (path) => valueAt(draft, path),
    set: (path, value) => {
      change((old) => withValue(old, path, value));
      if (errors.some((error) => isWithin(error.path, path))) submission.setProblem(undefined);
    },
    change,
    storedAt: () => undefined,
    shapeOf: (path) => shapes[name][path] as Shape,
    kindOf: (path) => (own(shapes[name], path) as Shape | undefined)?.kind ?? "",
    labelOf: (path) => labels[path],
    errorsAt: (path) =>
      errors.filter((error) => isWithin(error.path, path)).map((error) => error.message),
  };
}

/** A form for a request. One for a stored definition is `useEdit`. */
export function useForm<Name extends FormName>(
  name: Name,
  labels: Labels<Name>,
  initial: Draft = {},
): Form<Name> {
  const [draft, change] = useDraft(
    () => initial,
    (draft) => !same(draft, initial),
  );
  return useFields(name, labels, draft, change);
}
