// A three-way merge of two edits of one definition: objects by key, texts by line, lists by item.
import { diff3Merge, diffIndices } from "node-diff3";
import { type Draft, isObject, isWithin, MASK, own, same } from "./draft";

export type Side = "mine" | "theirs";
export type Sides<Value> = Record<Side | "base", Value>;

/** A place that both changed, differently. */
export interface Clash extends Record<Side, unknown> {
  id: string;
  path: string;
}

export interface Rules {
  /** Its keys or items stand alone and in no order, and leaving it out means that it has none. */
  isCollection: (path: string) => boolean;
  /** For a list of objects, what tells them apart. */
  nameOf?: (item: Draft) => string;
  /** Sets of fields that make sense only as one side has them. */
  wholes?: (mine: Draft, theirs: Draft) => string[][];
  /** The fields in which they changed a secret behind its mask. If that is unknown, any may have been. */
  changedSecrets?: string[];
}

interface Merging extends Rules {
  choices: Record<string, Side>;
  clashes: Clash[];
}

const each = <From, To>(sides: Sides<From>, map: (value: From) => To): Sides<To> => ({
  base: map(sides.base),
  mine: map(sides.mine),
  theirs: map(sides.theirs),
});

/** The side to take, unless both have changed. */
function plainSide({ base, mine, theirs }: Sides<unknown>): Side | undefined {
  if (same(mine, base)) return "theirs";
  return same(theirs, base) || same(theirs, mine) ? "mine" : undefined;
}

/** `within` tells apart the clashes of one field. */
function ask(merging: Merging, path: string, shown: Record<Side, unknown>, within = 0): Side {
  const { mine, theirs } = shown;
  const id = JSON.stringify([path, within, mine, theirs]);
  merging.clashes.push({ id, path, mine, theirs });
  return merging.choices[id] ?? "mine";
}

/** diff3 takes edits of neighbouring lines for a clash. Unless they share a line, both apply. */
function mergeNeighbours({ base, mine, theirs }: Sides<string[]>): string[] | undefined {
  const edits = [mine, theirs]
    .flatMap((side) => diffIndices(base, side))
    .flatMap(({ buffer1: [from, length], buffer2Content: lines }) =>
      length === lines.length
        ? lines.map((line, i) => ({ from: from + i, to: from + i + 1, lines: [line] }))
        : { from, to: from + length, lines },
    )
    .sort((a, b) => a.from - b.from || a.to - b.to)
    .filter((edit, i, all) => !same(edit, all[i - 1]));
  const parts: string[][] = [];
  let last = { from: -1, to: 0 };
  for (const edit of edits) {
    if (edit.from < last.to || (edit.from === last.from && edit.to === last.to)) return undefined;
    parts.push(base.slice(last.to, edit.from), edit.lines);
    last = edit;
  }
  return [...parts, base.slice(last.to)].flat();
}

function mergeLines(merging: Merging, path: string, sides: Sides<string[]>): string[] {
  return diff3Merge(sides.mine, sides.base, sides.theirs).flatMap(({ ok, conflict }) => {
    if (ok) return ok;
    const part = { base: conflict.o, mine: conflict.a, theirs: conflict.b };
    const shown = each(part, (lines) => (lines.length ? lines.join("\n") : undefined));
    return mergeNeighbours(part) ?? part[ask(merging, path, shown, conflict.oIndex)];
  });
}

function mergeSets({ base, mine, theirs }: Sides<Set<unknown>>): unknown[] | undefined {
  const kept = [...new Set([...theirs, ...mine])].filter(
    (item) => !base.has(item) || (mine.has(item) && theirs.has(item)),
  );
  return kept.length ? kept : undefined;
}

function mergeKeys(merging: Merging, path: string, sides: Sides<Draft>): Draft {
  const pairs = Object.keys({ ...sides.theirs, ...sides.mine }).map((key) => {
    const values = each(sides, (side) => own(side, key));
    return [key, mergeValues(merging, path ? `${path}.${key}` : key, values)] as const;
  });
  return Object.fromEntries(pairs.filter(([, value]) => value !== undefined));
}

/** Undefined if the items cannot be matched up. */
function mergeLists(merging: Merging, path: string, lists: Sides<unknown[]>) {
  const { nameOf } = merging;
  const items = Object.values(lists).flat();
  if (items.every((item) => typeof item === "string"))
    return mergeLines(merging, path, lists as Sides<string[]>);
  if (!nameOf || !items.every(isObject)) return undefined;
  const names = each(lists as Sides<Draft[]>, (list) => list.map(nameOf));
  if (Object.values(names).some((list) => new Set(list).size < list.length)) return undefined;
  const byName = each(lists as Sides<Draft[]>, (list) =>
    Object.fromEntries(list.map((item) => [nameOf(item), item])),
  );
  const merged = mergeKeys(merging, path, byName);
  return [...new Set([...names.theirs, ...names.mine])].flatMap((name) => own(merged, name) ?? []);
}

function mergeValues(merging: Merging, path: string, sides: Sides<unknown>): unknown {
  const { base, mine, theirs } = sides;
  const collection = merging.isCollection(path);
  const bothAre = (test: (value: unknown) => boolean) =>
    collection ? test(mine ?? theirs) : test(mine) && test(theirs);

  // Objects that look the same are entered too, since a secret in them may differ.
  if (bothAre(isObject)) {
    const objects = each(sides, (side) => (isObject(side) ? side : {}));
    const merged = mergeKeys(merging, path, objects);
    return Object.keys(merged).length ? merged : undefined;
  }
  const hidesChange = merging.changedSecrets?.some((field) => isWithin(path, field));
  if (theirs === MASK && mine !== MASK && (hidesChange ?? true))
    return sides[ask(merging, path, sides)];
  const plain = plainSide(sides);
  if (plain && !(hidesChange && bothAre(Array.isArray))) return sides[plain];
  if (bothAre(Array.isArray)) {
    const lists = each(sides, (side): unknown[] => (Array.isArray(side) ? side : []));
    if (collection) return mergeSets(each(lists, (list) => new Set(list)));
    const merged = mergeLists(merging, path, lists);
    if (merged) return merged;
  }
  if ([base, mine, theirs].every((side) => typeof side === "string")) {
    const lines = each(sides as Sides<string>, (text) => text.split(/\r?\n/));
    return mergeLines(merging, path, lines).join("\n");
  }
  return sides[ask(merging, path, sides)];
}

const split = (draft: Draft, wanted: (key: string) => boolean): Draft =>
  Object.fromEntries(Object.entries(draft).filter(([key]) => wanted(key)));

/** A clash goes to the side that `choices` has for its id, and to mine until it has one. */
export function merge(sides: Sides<Draft>, rules: Rules, choices: Record<string, Side>) {
  const merging: Merging = { ...rules, choices, clashes: [] };
  const wholes = rules.wholes?.(sides.mine, sides.theirs) ?? [];
  const taken = wholes.flatMap((fields) => {
    const parts = each(sides, (side) => split(side, (key) => fields.includes(key)));
    const path = Object.keys({ ...parts.mine, ...parts.theirs }).join(", ");
    return Object.entries(parts[plainSide(parts) ?? ask(merging, path, parts)]);
  });
  const rest = each(sides, (side) => split(side, (key) => !wholes.flat().includes(key)));
  const merged: Draft = { ...mergeKeys(merging, "", rest), ...Object.fromEntries(taken) };
  return { merged, clashes: merging.clashes };
}
