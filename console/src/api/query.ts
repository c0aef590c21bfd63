import { signal } from "@preact/signals";
import { useEffect, useRef, useState } from "preact/hooks";
import { route, turnPage } from "../core/router";
import { type ApiError, asApiError } from "./client";
import type { Page } from "./types";

export const LIVE_MS = 1_000;
export const CALM_MS = 5_000;
export const SLOW_MS = 30_000;
export const TYPING_MS = 250;
const RETRY_MS = 3_000;

const generation = signal(0);

/** Has everything on the page read again, as after a change. */
export function refresh(): void {
  generation.value++;
}

document.addEventListener("visibilitychange", () => {
  if (!document.hidden) refresh();
});

export interface Query<Data> {
  data?: Data;
  error?: ApiError;
}

/**
 * Calls `load` whenever `key` changes and, while the tab is visible, `everyMs` after each answer.
 * The last data stays until there is newer, and through a failure of the node.
 */
export function useQuery<Data>(
  key: unknown,
  load: () => Promise<Data>,
  everyMs: number | ((data: Data) => number) = 0,
): Query<Data> {
  const [query, setQuery] = useState<Query<Data>>({});
  const latest = useRef({ load, everyMs });
  latest.current = { load, everyMs };
  const identity = JSON.stringify([key, generation.value]);

  useEffect(() => {
    let timer: number | undefined;
    let wanted = true;
    const settle = (update: (old: Query<Data>) => Query<Data>, waitMs: number) => {
      if (!wanted) return;
      setQuery(update);
      if (waitMs && !document.hidden) timer = window.setTimeout(() => void read(), waitMs);
    };
    const read = async () => {
      const { load, everyMs } = latest.current;
      try {
        const data = await load();
        settle(() => ({ data }), typeof everyMs === "number" ? everyMs : everyMs(data));
      } catch (thrown) {
        const error = asApiError(thrown);
        const passing = error.status === 0 || error.status === 429 || error.status >= 500;
        settle((old) => (passing ? { ...old, error } : { error }), passing ? RETRY_MS : 0);
      }
    };
    void read();
    return () => {
      wanted = false;
      clearTimeout(timer);
    };
  }, [identity]);
  return query;
}

/** `value`, once it has stopped changing for a moment, as when somebody is typing. */
export function useSettled<Value>(value: Value): Value {
  const json = JSON.stringify(value);
  const [settled, setSettled] = useState(value);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(JSON.parse(json) as Value), TYPING_MS);
    return () => clearTimeout(timer);
  }, [json]);
  return settled;
}

export interface Pages<Item> extends Query<Page<Item>> {
  back?: () => void;
  /** In place of `back`, for a reader who came by a link: cursors lead only forward. */
  restart?: () => void;
  forward?: () => void;
}

/** One page of a list at a time. Which one is part of the address. */
export function usePages<Item>(
  key: unknown,
  load: (cursor?: string) => Promise<Page<Item>>,
  everyMs = 0,
): Pages<Item> {
  const { filters, trail } = route.value;
  const { page } = filters;
  const query = useQuery([key, page], () => load(page), everyMs);
  const next = query.data?.next;
  const came = trail.length > 0;
  return {
    ...query,
    back: page && came ? () => turnPage(trail.at(-1), trail.slice(0, -1)) : undefined,
    restart: page && !came ? () => turnPage(undefined) : undefined,
    forward: next && next !== page ? () => turnPage(next, [...trail, page ?? ""]) : undefined,
  };
}
