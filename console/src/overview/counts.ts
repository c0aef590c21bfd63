import { api, reply } from "../api/client";
import type { RunState, Schemas } from "../api/types";
import { DAY_MS, formatTime, HOUR_MS, now } from "../core/format";
import type { Span } from "../core/links";
import type { Bar } from "../ui/BarChart";
import { text } from "./text";

type Spread = Schemas["Spread"];

export const PERIODS = {
  day: { step: "hour", stepMs: HOUR_MS, steps: 24 },
  week: { step: "hour", stepMs: HOUR_MS, steps: 7 * 24 },
  month: { step: "day", stepMs: DAY_MS, steps: 30 },
} as const;
export type Period = keyof typeof PERIODS;

export interface Counts {
  ended: Span;
  bars: (Bar & { ended: Span })[];
  totals: Bar["values"];
  lateness?: Spread;
  duration?: Spread;
}

function merge(a: Spread | undefined, b: Spread | undefined): Spread | undefined {
  if (!a || !b) return a ?? b;
  const count = a.count + b.count;
  const mean_ms = (a.mean_ms * a.count + b.mean_ms * b.count) / count;
  return { count, mean_ms, max_ms: Math.max(a.max_ms, b.max_ms) };
}

/** The node's days are those of UTC. */
function namesOf(period: Period, startMs: number) {
  const day = new Date(startMs).toISOString().slice(0, 10);
  if (period === "month") return { tick: day.slice(5), title: text.utcDays(day) };
  const title = formatTime(startMs).slice(0, 16);
  return { tick: title.slice(period === "day" ? 11 : 5), title };
}

/** One paused job can skip more instants than all the others run, and would flatten their bars. */
export const withoutSkipped = (counts: Bar["values"] = {}) => ({ ...counts, skipped: 0 });

/** A bar for each step of the period, even one with no run. */
export async function readCounts(period: Period, app?: string): Promise<Counts> {
  const { step, stepMs, steps } = PERIODS[period];
  const firstMs = (Math.floor(now.peek() / stepMs) - steps + 1) * stepMs;
  const spanOf = (startMs: number, steps: number): Span => ({
    since: new Date(startMs).toISOString(),
    until: new Date(startMs + steps * stepMs).toISOString(),
  });
  const ended = spanOf(firstMs, steps);
  const query = { app, step, ...ended };
  const { items } = await reply(api.GET("/counts", { params: { query } }));

  const byStart = new Map(items.map((item) => [Date.parse(item.at), item.states]));
  const bars = Array.from({ length: steps }, (_, i) => firstMs + i * stepMs).map((startMs) => ({
    ...namesOf(period, startMs),
    values: withoutSkipped(byStart.get(startMs)),
    ended: spanOf(startMs, 1),
  }));
  const counts: Counts = { ended, bars, totals: {} };
  for (const item of items) {
    for (const [state, count] of Object.entries(item.states) as [RunState, number][])
      counts.totals[state] = (counts.totals[state] ?? 0) + count;
    counts.lateness = merge(counts.lateness, item.lateness);
    counts.duration = merge(counts.duration, item.duration);
  }
  return counts;
}
