import { ENDED, type RunState, type Schemas, WENT_WRONG } from "../api/types";
import { formatCount, formatSpan } from "../core/format";
import { allJobsLink, runsLink } from "../core/links";
import { common } from "../core/text";
import { filter } from "../ui/Filters";
import type { Counts } from "./counts";
import { text } from "./text";

function Figure(props: {
  label: string;
  value?: string;
  note?: string;
  href: string;
  bad?: boolean;
}) {
  return (
    <a class={props.bad ? "figure bad" : "figure"} href={props.href}>
      <span>{props.label}</span>
      <b>{props.value ?? "–"}</b>
      <small>{props.note}</small>
    </a>
  );
}

export function Figures({ jobs, counts }: { jobs?: Schemas["JobTotals"]; counts?: Counts }) {
  const app = filter("app");
  const { totals = {}, lateness, duration, ended } = counts ?? {};
  const good = totals.succeeded ?? 0;
  const sumOf = (states: RunState[]) =>
    states.reduce((sum, state) => sum + (totals[state] ?? 0), 0);
  const [bad, all] = [sumOf(WENT_WRONG), sumOf(ENDED)];
  // Rounded down, so that 100% means no failure at all.
  const rate = good + bad ? `${Math.floor((1000 * good) / (good + bad)) / 10}%` : undefined;
  return (
    <div class="card figures">
      <Figure
        label={common.jobs}
        value={jobs && formatCount(jobs.total)}
        note={jobs && text.pausedCount(formatCount(jobs.paused))}
        href={allJobsLink(app)}
      />
      <Figure
        label={text.inTrouble}
        value={jobs && formatCount(jobs.failing)}
        note={text.inTroubleNote}
        href={allJobsLink(app, "failing")}
        bad={!!jobs?.failing}
      />
      <Figure
        label={text.runsEnded}
        value={counts && formatCount(all)}
        note={duration && text.meanDuration(formatSpan(duration.mean_ms))}
        href={runsLink({ app, ended, states: ENDED })}
      />
      <Figure
        label={text.successRate}
        value={rate}
        note={rate && text.badCount(formatCount(bad))}
        href={runsLink({ app, ended, states: WENT_WRONG })}
      />
      <Figure
        label={text.lateness}
        value={lateness && formatSpan(lateness.mean_ms)}
        note={lateness && text.worst(formatSpan(lateness.max_ms))}
        href={runsLink({ app, ended, states: ENDED })}
      />
    </div>
  );
}
