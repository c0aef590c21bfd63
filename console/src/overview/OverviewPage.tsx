import { api, reply } from "../api/client";
import { CALM_MS, useQuery } from "../api/query";
import { ENDED, type Job } from "../api/types";
import { formatCompact, formatCount } from "../core/format";
import { runsLink } from "../core/links";
import { go, setFilters } from "../core/router";
import { common } from "../core/text";
import { fullName, JobName, NoJobs } from "../jobs/parts";
import { text as jobText } from "../jobs/text";
import { BarChart } from "../ui/BarChart";
import { AppFilter, filter } from "../ui/Filters";
import { Empty, Loaded, Warnings } from "../ui/Notice";
import { Card, Page } from "../ui/Page";
import { Table } from "../ui/Table";
import { Segments } from "../ui/Tabs";
import { Relative, Time } from "../ui/Time";
import { Attention } from "./Attention";
import { type Counts, type Period, PERIODS, readCounts, withoutSkipped } from "./counts";
import { Figures } from "./Figures";
import { text } from "./text";

function Upcoming({ jobs }: { jobs: Job[] }) {
  return (
    <Card title={text.dueNext}>
      <Table
        rows={jobs}
        keyOf={(job) => job.id}
        empty={<Empty title={text.nothingDue} hint={text.nothingDueHint} />}
        columns={[
          { title: common.job, cell: (job) => <JobName of={fullName(job)} />, look: "fill" },
          { title: common.due, cell: (job) => <Time of={job.status.next} />, minor: true },
          { title: jobText.next, cell: (job) => <Relative of={job.status.next} />, look: "number" },
        ]}
      />
    </Card>
  );
}

function Skipped({ counts }: { counts?: Counts }) {
  const count = counts?.totals.skipped;
  const href = runsLink({ app: filter("app"), states: ["skipped"], ended: counts?.ended });
  return count ? <a href={href}>{text.skippedCount(formatCount(count))}</a> : null;
}

export function OverviewPage() {
  const app = filter("app");
  const period = (Object.keys(PERIODS).find((key) => key === filter("period")) ?? "day") as Period;
  const read = () => reply(api.GET("/overview", { params: { query: { app } } }));
  const overview = useQuery(app, read, CALM_MS);
  const counts = useQuery([app, period], () => readCounts(period, app), CALM_MS);
  const controls = (
    <>
      <AppFilter />
      <Segments
        label={text.period}
        choices={{ day: text.day, week: text.week, month: text.month }}
        value={period}
        onChange={(period) => setFilters({ period })}
      />
    </>
  );
  return (
    <Page title={common.overview} actions={controls}>
      <Warnings of={overview.data?.warnings} />
      {overview.data?.jobs.total === 0 && (
        <Card>
          <NoJobs kind="job" />
        </Card>
      )}
      <Figures jobs={overview.data?.jobs} counts={counts.data} />
      <Card title={text.byOutcome} actions={<Skipped counts={counts.data} />}>
        <Loaded query={counts}>
          {({ bars, totals }) => (
            <BarChart
              label={text.byOutcome}
              bars={bars}
              totals={withoutSkipped(totals)}
              format={formatCompact}
              onPick={(i) => go(runsLink({ app, states: ENDED, ended: bars[i]?.ended }))}
            />
          )}
        </Loaded>
      </Card>
      <Loaded query={overview}>
        {(data) => (
          <div class="halves">
            <Attention overview={data} />
            <Upcoming jobs={data.upcoming} />
          </div>
        )}
      </Loaded>
    </Page>
  );
}
