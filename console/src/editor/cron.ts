// The common rhythms of cron, from an expression to the builder's choices and back.
import type { JobFields } from "../api/types";
import { WEEKDAYS } from "../form/text";
import type { repeats } from "./text";

export type Dialect = NonNullable<JobFields["cron_dialect"]>;

export interface Plan {
  repeat: keyof typeof repeats | "";
  interval: string;
  time: string;
  minute: string;
  weekdays: string[];
  day: string;
}

export const BLANK_PLAN: Plan = {
  repeat: "",
  interval: "1",
  time: "02:00",
  minute: "0",
  weekdays: ["mon"],
  day: "1",
};

const FROM_SUNDAY = ["sun", ...WEEKDAYS];

export const numbers = (from: number, to: number) =>
  Array.from({ length: to - from + 1 }, (_, i) => String(from + i));

/** A step starts again in each larger unit, so only divisors give an even rhythm. */
export function intervalsOf(repeat: Plan["repeat"]): string[] {
  const whole = repeat === "hours" ? 24 : 60;
  return numbers(1, whole / 2).filter((step) => whole % Number(step) === 0);
}

/** As the node recognises it. */
export function dialectOf(cron = ""): Dialect {
  if (cron.trim().split(/\s+/).length === 5) return "unix";
  return !cron || cron.includes("?") ? "quartz" : "spring";
}

/** Unix has no seconds and no last day, so a plan that needs either is written as Quartz. */
export function expressionOf(plan: Plan, dialect: Dialect): string {
  const { repeat, interval, time, minute, weekdays, day } = plan;
  const clock = `0 ${time.split(":").map(Number).reverse().join(" ")}`;
  const step = interval === "1" ? "*" : `*/${interval}`;
  const quartz = {
    seconds: `${step} * * * * ?`,
    minutes: `0 ${step} * * * ?`,
    hours: `0 ${minute} ${step} * * ?`,
    daily: `${clock} * * ?`,
    weekly: `${clock} ? * ${weekdays.join(",").toUpperCase()}`,
    monthly: `${clock} ${day} * ?`,
  }[repeat || "daily"];
  if (dialect === "spring") return quartz.replace("?", "*");
  const fitsUnix = repeat !== "seconds" && !quartz.includes("L");
  return dialect === "unix" && fitsUnix ? quartz.slice(2).replace("?", "*") : quartz;
}

function weekdaysOf(field: string, dialect: Dialect): string[] | undefined {
  const indexOf = (day: string) =>
    /^[0-7]$/.test(day) ? Number(day) - (dialect === "quartz" ? 1 : 0) : FROM_SUNDAY.indexOf(day);
  const days = new Set<string | undefined>();
  for (const item of field.split(",")) {
    const [first = -1, last = first, extra] = item.split("-").map(indexOf);
    if (first < 0 || last < first || extra !== undefined) return undefined;
    for (const day of FROM_SUNDAY.slice(first, last + 1)) days.add(day);
  }
  return WEEKDAYS.filter((day) => days.has(day));
}

/** Undefined if no choice of the builder means just what the expression does. */
export function planOf(cron: string, dialect: Dialect): Plan | undefined {
  const fields = cron.trim().toLowerCase().replaceAll("?", "*").split(/\s+/);
  if (fields.length === 5) fields.unshift("0");
  const [second = "", minute = "", hour = "", day, month, weekday = "", year = "*"] = fields.map(
    (field) => field.replace(/^0(?=\d$)/, ""),
  );
  if (month !== "*" || year !== "*") return undefined;
  const plan = (choices: Partial<Plan>) => ({ ...BLANK_PLAN, ...choices });
  const stepped = (repeat: Plan["repeat"], field: string, choices?: Partial<Plan>) => {
    const interval = field === "*" ? "1" : (/^[*0]\/(\d+)$/.exec(field)?.[1] ?? "");
    return intervalsOf(repeat).includes(interval)
      ? plan({ repeat, interval, ...choices })
      : undefined;
  };
  const everyDay = day === "*" && weekday === "*";
  if (second !== "0")
    return everyDay && hour === "*" && minute === "*" ? stepped("seconds", second) : undefined;
  if (!numbers(0, 59).includes(minute))
    return everyDay && hour === "*" ? stepped("minutes", minute) : undefined;
  if (!numbers(0, 23).includes(hour))
    return everyDay ? stepped("hours", hour, { minute }) : undefined;

  const time = `${hour.padStart(2, "0")}:${minute.padStart(2, "0")}`;
  if (everyDay) return plan({ repeat: "daily", time });
  if (day === "*") {
    const weekdays = weekdaysOf(weekday, dialect);
    return weekdays && plan({ repeat: "weekly", time, weekdays });
  }
  const monthDay = [...numbers(1, 31), "L"].find((choice) => choice.toLowerCase() === day);
  return weekday === "*" && monthDay ? plan({ repeat: "monthly", time, day: monthDay }) : undefined;
}
