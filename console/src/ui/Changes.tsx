import type { Schemas } from "../api/types";
import { common } from "../core/text";
import { type Draft, isObject, own, same } from "../form/draft";
import { Table } from "./Table";
import { Dash } from "./Time";

export type Change = Partial<Schemas["FieldChange"]> & { field: string };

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

export function Value({ of }: { of: unknown }) {
  if (of === undefined || of === null) return <Dash />;
  return <code>{typeof of === "string" ? of : JSON.stringify(of)}</code>;
}

/** Both sides of a secret that changed are the same mask. */
function After({ of: { secret, before, after } }: { of: Change }) {
  return secret && before === after ? <>{common.secretChanged}</> : <Value of={after} />;
}

export function Changes({ of }: { of: Change[] }) {
  return (
    <Table
      rows={of.map(narrowed)}
      keyOf={(change) => change.field}
      columns={[
        { title: common.field, cell: (change) => <code>{change.field}</code>, look: "wrap" },
        { title: common.before, cell: (change) => <Value of={change.before} />, look: "wrap" },
        { title: common.after, cell: (change) => <After of={change} />, look: "wrap" },
      ]}
    />
  );
}
