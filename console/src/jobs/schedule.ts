import cronstrue from "cronstrue";
import "cronstrue/locales/zh_CN";
import type { JobFields } from "../api/types";
import { formatTime } from "../core/format";
import { language } from "../core/language";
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

export function scheduleInWords(job: JobFields): string {
  const { cron, cron_dialect, every, fixed_delay, at } = job;
  if (job.resident) return text.resident;
  if (cron) return cronInWords(cron, cron_dialect);
  if (every) return text.every(every);
  if (fixed_delay) return text.fixedDelay(fixed_delay);
  if (at)
    return text.once(/T.*(Z|[+-]\d\d:\d\d)$/.test(at) && Date.parse(at) ? formatTime(at) : at);
  return job.hook ? text.onHook : text.onDemand;
}
