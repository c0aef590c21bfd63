// A form for a stored definition, which others may change or remove while it is open.
import { useLayoutEffect, useState } from "preact/hooks";
import { ApiError, asApiError, unlessChanged } from "../api/client";
import { CALM_MS, refresh, useQuery } from "../api/query";
import type { Schemas } from "../api/types";
import { draftAt, useDraft } from "../core/drafts";
import { type Draft, same, valueAt } from "./draft";
import { editable, type Form, type FormName, type Labels, useFields } from "./form";
import type { Rules, Sides } from "./merge";
import { nameTaken } from "./NameField";
import { text } from "./text";

export interface Versioned {
  version: number | string;
}

export interface Subject<Stored extends Versioned> {
  /** The latest: null once it has been removed, and undefined for a new one. */
  stored: Stored | null | undefined;
  /** The fields of a new one. */
  blank?: Draft;
  fieldsOf?: (stored: Stored) => Draft;
  /** Where the form needs more than the request has: from fields to a draft, and back. */
  open?: (fields: Draft) => Draft;
  close?: (draft: Draft) => Draft;
}

interface State<Stored> {
  /** The version that editing began from. */
  base?: Stored;
  draft: Draft;
  serial: number;
}

export interface Conflict extends Sides<Draft> {
  removed: boolean;
  isCollection: Rules["isCollection"];
  /** Goes on from the latest version, with these fields. */
  settle: (fields: Draft) => void;
}

export interface Edit<Name extends FormName, Stored> extends Form<Name> {
  base?: Stored;
  /** What a save sends. */
  fields: Schemas[Name];
  conflict?: Conflict;
  /** Puts other fields into the form. */
  fill: (fields: Draft) => void;
  /** `put` must send the headers, which make it fail if `base` is no longer the latest. */
  save: (put: (headers: Record<string, string>) => Promise<Stored>) => Promise<Stored>;
}

/** Lists whose order counts, or whose absence means more than "none". */
const NOT_COLLECTIONS = ["command", "shards.params", "steps", "alert_on", "weekdays", "alert"];

/** What the page's draft began from, so that a page can go on showing it. */
export const baseOfPageDraft = () => (draftAt("page") as State<Versioned> | undefined)?.base;

/** Null if there is no such thing. */
export const orGone = <Data>(read: Promise<Data>): Promise<Data | null> =>
  read.catch((error: unknown) => {
    if (asApiError(error).status === 404) return null;
    throw error;
  });

/** Keeps reading the row that a dialog was opened for. */
export function useLatest<Row>(row: Row | undefined, read: (row: Row) => Promise<Row | null>) {
  const { data } = useQuery("latest", async () => row && orGone(read(row)), CALM_MS);
  return data === undefined ? row : data;
}

export function useEdit<Name extends FormName, Stored extends Versioned>(
  name: Name,
  labels: Labels<Name>,
  subject: Subject<Stored>,
): Edit<Name, Stored> {
  const asItIs = (draft: Draft) => draft;
  const { blank = {}, fieldsOf = editable, open = asItIs, close = asItIs } = subject;
  const originOf = (base?: Stored) => open(base ? fieldsOf(base) : blank);
  const isChanged = ({ base, draft }: State<Stored>) => !same(draft, originOf(base));
  const [state, setState] = useDraft<State<Stored>>(() => {
    const base = subject.stored ?? undefined;
    return { base, draft: originOf(base), serial: 0 };
  }, isChanged);
  const restarted = (old: State<Stored>, base?: Stored, draft = originOf(base)) => ({
    base,
    draft,
    serial: old.serial + 1,
  });
  const restart = (base?: Stored, draft?: Draft) => setState((old) => restarted(old, base, draft));

  // A save's reply is newer than what was read before it.
  const [saved, setSaved] = useState<{ reply: Stored; over: unknown }>();
  const stored = saved && saved.over === subject.stored ? saved.reply : subject.stored;
  const { base, draft, serial } = state;
  const outdated = base && stored !== undefined && stored?.version !== base.version;
  const follows = outdated && stored && !isChanged(state);
  useLayoutEffect(() => {
    if (follows) restart(stored);
  });

  const origin = close(originOf(base));
  const form = useFields(name, labels, draft, (update) =>
    setState((old) => ({ ...old, draft: update(old.draft) })),
  );
  const conflict: Conflict = {
    base: origin,
    mine: close(draft),
    theirs: stored ? close(originOf(stored)) : {},
    removed: !stored,
    isCollection: (path) =>
      ["map", "list", "numbers"].includes(form.kindOf(path)) && !NOT_COLLECTIONS.includes(path),
    settle: (fields) => {
      form.setProblem(undefined);
      restart(stored ?? undefined, open(fields));
    },
  };
  async function save(put: (headers: Record<string, string>) => Promise<Stored>) {
    try {
      const reply = await put(unlessChanged(base));
      setSaved({ reply, over: subject.stored });
      // What has been typed since the request left stays, as a change to what was saved.
      setState((now) => (now.draft === draft ? restarted(now, reply) : { ...now, base: reply }));
      return reply;
    } catch (error) {
      if (asApiError(error).status !== 412) throw error;
      throw base ? new ApiError(text.changedMeanwhile, 412) : nameTaken();
    } finally {
      refresh();
    }
  }
  return {
    ...form,
    serial,
    storedAt: (path) => base && valueAt(origin, path),
    base,
    fields: conflict.mine as Schemas[Name],
    conflict: outdated && !follows ? conflict : undefined,
    fill: (fields) => restart(base, open(fields)),
    save,
  };
}
