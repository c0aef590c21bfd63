import { may } from "../api/access";
import { isOpen, type Job, type Run } from "../api/types";
import { formatSpan, formatTime, HOUR_MS, MINUTE_MS } from "../core/format";
import { runLink, runsLink } from "../core/links";
import { go } from "../core/router";
import { common } from "../core/text";
import { RunTable, useRuns } from "../runs/RunTable";
import { BarChart } from "../ui/BarChart";
import { Button } from "../ui/Button";
import { openDialog } from "../ui/Dialog";
import { Empty } from "../ui/Notice";
import { Card } from "../ui/Page";
import { LatestGraph } from "../workflows/RunGraph";
import { KillAllDialog } from "./JobActions";
import { fullName } from "./parts";
import { ShardMap } from "./ShardMap";
import { Summary } from "./Summary";
import { text } from "./text";

const LEAST_BARS = 20;
const ROUND_SPANS = [
  ...[1, 2, 5, 10, 20, 50, 100, 200, 500],
  ...[1000, MINUTE_MS].flatMap((unit) => [1, 2, 5, 10, 15, 30].map((count) => count * unit)),
  ...[1, 2, 6, 12, 24, 168, 720].map((hours) => hours * HOUR_MS),
];

function Durations({ runs }: { runs: Run[] }) {
  const bars = runs
    .flatMap(({ id, state, started, ended }) => {
      if (!started || !ended) return [];
      const title = formatTime(started);
      const values = { [state]: Math.max(1, Date.parse(ended) - Date.parse(started)) };
      return { id, title, tick: title.slice(5, 16), values };
    })
    .reverse();
  if (!bars.length) return null;
  return (
    <Card title={common.duration}>
      <BarChart
        label={common.duration}
        bars={bars}
        slots={LEAST_BARS}
        format={formatSpan}
        steps={ROUND_SPANS}
        onPick={(index) => go(runLink(bars[index]?.id ?? 0))}
      />
    </Card>
  );
}

export function History({ job }: { job: Job }) {
  const pages = useRuns({ job: fullName(job) });
  const runs = pages.data?.items ?? [];
  const actions = (
    <>
      {may("operator", job.app) && runs.some((run) => isOpen(run.state)) && (
        <Button
          label={text.killAll}
          icon="stop"
          onClick={() => openDialog(<KillAllDialog job={job} />)}
        />
      )}
      <Button label={text.allRuns} icon="search" href={runsLink({ job: fullName(job) })} />
    </>
  );
  return (
    <>
      <Summary job={job} />
      {job.steps && <LatestGraph workflow={job} />}
      {(job.shards ?? job.resident) && <ShardMap job={job} />}
      <Durations runs={runs} />
      <Card title={common.runs} actions={actions}>
        <RunTable
          pages={pages}
          ofOneJob
          empty={<Empty title={text.noRuns} hint={job.resident ? undefined : text.noRunsHint} />}
        />
      </Card>
    </>
  );
}
