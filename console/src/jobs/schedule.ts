import cronstrue from "cronstrue";
import "cronstrue/locales/zh_CN";
import type { JobFields } from "../api/types";
import { formatTime } from "../core/format";
import { language, locale } from "../core/language";
import { dialectOf } from "../editor/cron";
import { text } from "./text";

/** What cannot be put into words is given back as it is. */
function cronInWords(cron: string, dialect = dialectOf(cron)): string {
  try {
    return cronstrue.toString(cron.trim(), {
      locale: language === "zh" ? "zh_CN" : "en",
      use24HourTimeFormat: true,
      dayOfWeekStartIndexZero: dialect !== "quartz", // Only Quartz counts Sunday as 1.
      verbose: false,
    });
  } catch {
    return cron;
  }
}

function instantsInWords({ cron, cron_dialect, every, fixed_delay, at }: JobFields) {
  if (cron) return cronInWords(cron, cron_dialect);
  if (every) return text.every(every);
  if (fixed_delay) return text.fixedDelay(fixed_delay);
  if (at)
    return text.once(/T.*(Z|[+-]\d\d:\d\d)$/.test(at) && Date.parse(at) ? formatTime(at) : at);
  return undefined;
}

/** Those from the month's start, and then those from its end. */
function openDaysInWords(days: number[]): string {
  const place = (day: number) => (day < 0 ? day + 100 : day);
  const names = [...new Set(days)]
    .sort((a, b) => place(a) - place(b))
    .map((day) => (day < 0 ? text.nthLast(-day) : text.nth(day)));
  return text.onNthOpenDays(new Intl.ListFormat(locale).format(names), names.length);
}

function calendarInWords({ calendar_roll, open_day = [] }: JobFields): string[] {
  const days = open_day.filter(Number.isInteger); // The editor passes on whatever is typed.
  const clauses = [
    ...(calendar_roll === "previous" ? [text.rollsBack] : []),
    ...(calendar_roll === "next" ? [text.rollsOn] : []),
    ...(days.length ? [openDaysInWords(days)] : []),
  ];
  return clauses.length ? clauses : [text.onOpenDays];
}

export function scheduleInWords(job: JobFields): string {
  if (job.resident) return text.resident;
  const instants = instantsInWords(job);
  if (!instants) return job.hook ? text.onHook : text.onDemand;
  return job.calendar
    ? text.byCalendar([instants, ...calendarInWords(job)], job.calendar)
    : instants;
}
