import type { Schemas, Step } from "../api/types";
import { common } from "../core/text";
import { type Draft, isObject, MASK, own, same, without } from "../form/draft";
import { stepName } from "../workflows/Graph";
import { Table } from "./Table";
import { Dash } from "./Time";

export interface Change extends Partial<Schemas["FieldChange"]> {
  field: string;
  /** Shown in place of `after`. */
  note?: string;
}

/** A long text is cut down to the lines from its first change to its last. */
function narrowed(change: Change): Change {
  const { before, after } = change;
  if (typeof before !== "string" || typeof after !== "string" || before === after) return change;
  const [old, next] = [before.split("\n"), after.split("\n")];
  while (old.length && old.at(-1) === next.at(-1)) [old, next].forEach((lines) => lines.pop());
  const start = old.findIndex((line, i) => line !== next[i]);
  const rest = (lines: string[]) => lines.slice(start < 0 ? old.length : start).join("\n");
  return { ...change, before: rest(old) || undefined, after: rest(next) || undefined };
}

export function changesBetween(old: Draft, next: Draft, prefix = ""): Change[] {
  return Object.keys({ ...old, ...next }).flatMap((key): Change | Change[] => {
    const [field, before, after] = [prefix + key, own(old, key), own(next, key)];
    if (same(before, after)) return [];
    const [a = {}, b = {}] = [before, after];
    return isObject(a) && isObject(b)
      ? changesBetween(a, b, `${field}.`)
      : { field, before, after };
  });
}

/** The paths at which both sides have a secret. */
function maskedInBoth(old: unknown, next: unknown, path: string): string[] {
  if (!isObject(old) || !isObject(next)) return old === MASK && next === MASK ? [path] : [];
  return Object.keys(old).flatMap((key) =>
    maskedInBoth(own(old, key), own(next, key), `${path}.${key}`),
  );
}

/**
 * The node compares the steps as one value, and says only that it holds secrets. So it is certain
 * that one of those changed only if nothing else did.
 */
function secretOfSteps(paths: string[], certain: boolean): Change[] {
  const [path, ...others] = paths;
  if (!path) return [];
  const ofOne = certain ? common.secretChanged : common.secretMayDiffer;
  const ofMany = certain ? common.someSecretChanged : common.someSecretMayDiffer;
  const [field, note] = others.length ? ["steps.*", ofMany] : [path, ofOne];
  return [{ field, before: MASK, note }];
}

const stepsByName = (steps: unknown) =>
  new Map(
    ((steps ?? []) as Step[]).map((step) => [
      stepName(step),
      without(step, ["name", "script.changed"]),
    ]),
  );

/** A change of a workflow's steps, as the changes of their order and of each one's fields. */
function byStep(change: Change): Change[] {
  const { field, before, after, secret } = change;
  if (field !== "steps") return [change];
  const [old, next] = [stepsByName(before), stepsByName(after)];
  const [oldOrder, nextOrder] = [old, next].map((steps) =>
    [...steps.keys()].filter((name) => old.has(name) && next.has(name)).join(", "),
  );
  const [a, b] = [Object.fromEntries(old), Object.fromEntries(next)];
  return [
    ...(oldOrder === nextOrder ? [] : [{ field, before: oldOrder, after: nextOrder }]),
    ...changesBetween(a, b, "steps."),
    ...(secret ? secretOfSteps(maskedInBoth(a, b, field), same(before, after)) : []),
  ];
}

export function Value({ of }: { of: unknown }) {
  if (of === undefined || of === null) return <Dash />;
  return <code>{typeof of === "string" ? of : JSON.stringify(of)}</code>;
}

/** In a narrow column, it breaks at its dots. */
function Path({ of }: { of: string }) {
  return <code>{of.split(/(?=\.)/).flatMap((part) => [<wbr />, part])}</code>;
}

/** Both sides of a secret that changed are the same mask. */
function After({ of: { secret, before, after, note } }: { of: Change }) {
  if (note) return <>{note}</>;
  return secret && before === after ? <>{common.secretChanged}</> : <Value of={after} />;
}

export function Changes({ of }: { of: Change[] }) {
  return (
    <Table
      rows={of.flatMap(byStep).map(narrowed)}
      keyOf={(change) => change.field}
      columns={[
        { title: common.field, cell: (change) => <Path of={change.field} />, look: "wrap" },
        { title: common.before, cell: (change) => <Value of={change.before} />, look: "wrap" },
        { title: common.after, cell: (change) => <After of={change} />, look: "wrap" },
      ]}
    />
  );
}
