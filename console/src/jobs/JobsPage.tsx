import { useState } from "preact/hooks";
import { may, mayOnSomeApp } from "../api/access";
import { api, reply } from "../api/client";
import { CALM_MS, usePages } from "../api/query";
import type { Job } from "../api/types";
import { common } from "../core/text";
import { AppFilter, ChoiceFilter, filter, isFiltered, NoMatches, TextFilter } from "../ui/Filters";
import { Card, Page } from "../ui/Page";
import { Strip, Tags } from "../ui/State";
import { type Column, PagedTable } from "../ui/Table";
import { Relative } from "../ui/Time";
import { BulkActions } from "./BulkActions";
import {
  fullName,
  JobName,
  JobState,
  type Kind,
  LastFiring,
  NewJobButton,
  NoJobs,
  pageOf,
  Schedule,
} from "./parts";
import { text } from "./text";

const PAGE_SIZE = 50;
const STATES = ["active", "paused", "failing"] as const;

const COLUMNS: Column<Job>[] = [
  {
    title: common.name,
    cell: (job) => (
      <>
        <JobName of={fullName(job)} href={pageOf(job)} />
        <span class="minor">
          <Tags of={[job.tags ?? []].flat()} />
        </span>
      </>
    ),
    look: "fill",
  },
  { title: common.state, cell: (job) => <JobState of={job} /> },
  { title: text.schedule, cell: (job) => <Schedule of={job} />, look: "fill", minor: true },
  { title: text.recent, cell: (job) => <Strip recent={job.status.recent} />, minor: true },
  {
    title: text.lastFiring,
    cell: (job) => <LastFiring of={job} />,
    look: "number",
    minor: true,
  },
  {
    title: text.next,
    cell: (job) => <Relative of={job.status.next} />,
    look: "number",
  },
];

/** The chosen jobs among those in sight, and the column that chooses them. */
function useSelection(jobs: Job[]): [Job[], Column<Job>] {
  const [ids, setIds] = useState<number[]>([]);
  const allowed = jobs.filter((job) => may("operator", job.app));
  const chosen = allowed.filter((job) => ids.includes(job.id));
  const box = (label: string, covered: Job[]) => {
    const checked = covered.length > 0 && covered.every((job) => chosen.includes(job));
    const next = checked ? chosen.filter((job) => !covered.includes(job)) : [...chosen, ...covered];
    const toggle = () => setIds(next.map((job) => job.id));
    return <input type="checkbox" aria-label={label} checked={checked} onChange={toggle} />;
  };
  const cell = (job: Job) => allowed.includes(job) && box(text.select(fullName(job)), [job]);
  return [chosen, { title: box(text.selectAll, allowed), cell, look: "tight" }];
}

export function JobsPage({ kind }: { kind: Kind }) {
  const both = filter("kind") === "all";
  const query = {
    kind: both ? undefined : kind,
    q: filter("q"),
    app: filter("app"),
    tag: filter("tag"),
    owner: filter("owner"),
    state: STATES.find((state) => state === filter("state")),
    limit: PAGE_SIZE,
  };
  const read = (cursor?: string) =>
    reply(api.GET("/jobs", { params: { query: { ...query, cursor } } }));
  const pages = usePages(query, read, CALM_MS);
  const [chosen, selection] = useSelection(pages.data?.items ?? []);
  return (
    <Page
      title={both ? text.jobsAndWorkflows : common[`${kind}s`]}
      actions={<NewJobButton kind={kind} />}
    >
      <div class="filters row">
        <TextFilter name="q" label={text.search} main />
        <AppFilter />
        <ChoiceFilter
          name="state"
          label={common.state}
          any={common.anyState}
          choices={STATES.map((state) => [state, text[state]])}
        />
        <TextFilter name="tag" label={text.tag} />
        <TextFilter name="owner" label={text.owner} />
      </div>
      <Card>
        <PagedTable
          pages={pages}
          keyOf={(job) => job.id}
          columns={[mayOnSomeApp("operator") && selection, ...COLUMNS]}
          empty={isFiltered() ? <NoMatches /> : <NoJobs kind={kind} />}
        />
      </Card>
      {chosen.length > 0 && <BulkActions jobs={chosen.map(fullName)} />}
    </Page>
  );
}
