import { signal } from "@preact/signals";
import { locale } from "./language";

export const MINUTE_MS = 60_000;
export const HOUR_MS = 60 * MINUTE_MS;
export const DAY_MS = 24 * HOUR_MS;

/** The node's clock, to the second: the viewer's may be wrong. */
export const now = signal(Date.now());
let skewMs = 0;
setInterval(() => (now.value = Date.now() + skewMs), 1000);

export function setNodeTime(time: string): void {
  skewMs = Date.parse(time) - Date.now();
  now.value = Date.now() + skewMs;
}

const zoned = new Intl.DateTimeFormat("en", { timeZoneName: "shortOffset" });
const offset = zoned.formatToParts().find((part) => part.type === "timeZoneName")?.value ?? "";
export const viewerZone = zoned.resolvedOptions().timeZone;
export const viewerOffset = offset.replace("GMT", "UTC").replace(/\+0$/, "");

/** "2027-01-31 18:00:00", in the viewer's zone. */
export function formatTime(time: string | number): string {
  const date = new Date(time);
  const shifted = new Date(date.getTime() - date.getTimezoneOffset() * MINUTE_MS);
  return shifted.toISOString().slice(0, 19).replace("T", " ");
}

const CLOCK_TIME = /^(\d{4}-\d\d-\d\d)(?:[ T]+(\d\d:\d\d)(:\d\d(?:\.\d+)?)?)?$/i;

/** Adds the viewer's offset to a typed time that has none. The node judges the rest. */
export function inViewerZone(typed: string): string {
  const [, day, clock = "00:00", seconds = ":00"] = CLOCK_TIME.exec(typed.trim()) ?? [];
  const time = `${day ?? ""}T${clock}${seconds}`;
  const westMinutes = new Date(time).getTimezoneOffset();
  if (!day || Number.isNaN(westMinutes)) return typed;
  const offset = new Date(Math.abs(westMinutes) * MINUTE_MS).toISOString().slice(11, 16);
  return `${time}${westMinutes > 0 ? "-" : "+"}${offset}`;
}

const relative = new Intl.RelativeTimeFormat(locale, { style: "narrow" });
const UNITS = [
  ["day", DAY_MS],
  ["hour", HOUR_MS],
  ["minute", MINUTE_MS],
] as const;

const named = new Intl.RelativeTimeFormat(locale, { numeric: "auto" });

export function formatRelative(fromNowMs: number): string {
  if (Math.abs(fromNowMs) < 1000) return named.format(0, "second"); // "now"
  const [unit, ms] = UNITS.find(([, ms]) => Math.abs(fromNowMs) >= ms) ?? ["second", 1000];
  // What was just set for two days from now must not read "in 1 day".
  return relative.format((fromNowMs > 0 ? Math.round : Math.trunc)(fromNowMs / ms), unit);
}

/** In the spelling of job files, to two units. */
export function formatSpan(ms: number): string {
  if (ms < 1000) return `${Math.max(0, Math.round(ms))}ms`;
  if (ms < MINUTE_MS) return `${Number((ms / 1000).toFixed(ms < 10_000 ? 2 : 1))}s`;
  const two = (large: number, name: string, small: number, smallName: string) => {
    const rest = Math.floor((ms % large) / small);
    return `${Math.floor(ms / large)}${name}${rest ? ` ${rest}${smallName}` : ""}`;
  };
  if (ms < HOUR_MS) return two(MINUTE_MS, "m", 1000, "s");
  return ms < DAY_MS ? two(HOUR_MS, "h", MINUTE_MS, "m") : two(DAY_MS, "d", HOUR_MS, "h");
}

export const formatCount = (count: number): string => count.toLocaleString(locale);

export const formatCompact = (count: number): string =>
  count.toLocaleString(locale, { notation: "compact" });

export function formatSize(bytes: number): string {
  const power = Math.min(3, Math.floor(Math.log2(Math.max(bytes, 1)) / 10));
  return `${Number((bytes / 1024 ** power).toFixed(1))} ${["B", "KB", "MB", "GB"][power] ?? ""}`;
}
