import { useEffect } from "preact/hooks";
import { api, ApiError, reply } from "../api/client";
import { CALM_MS, LIVE_MS, useQuery } from "../api/query";
import { isOpen, type Run, type Schemas } from "../api/types";
import { jobLink, link, runLink } from "../core/links";
import { redirect, turnPage } from "../core/router";
import { common } from "../core/text";
import { text as jobText } from "../jobs/text";
import { filter } from "../ui/Filters";
import { Loaded } from "../ui/Notice";
import { Card, Page } from "../ui/Page";
import { State } from "../ui/State";
import { Pager, Table } from "../ui/Table";
import { Time } from "../ui/Time";
import { RunGraph } from "../workflows/RunGraph";
import { Log } from "./Log";
import { RunActions } from "./RunActions";
import { RunFacts } from "./RunFacts";
import { RUN_COLUMNS } from "./RunTable";
import { text } from "./text";

const PAGE_SIZE = 12;

/** `run` is the id of any of its runs, perhaps as somebody typed it. */
export async function readFiring(run: number | string): Promise<Schemas["Firing"]> {
  const id = Number(run);
  if (!/^\d+$/.test(String(run)) || !Number.isSafeInteger(id))
    throw new ApiError(text.notAnId(String(run)), 404);
  return reply(api.GET("/firings/{id}", { params: { path: { id } } }));
}

function Attempts({ firing, run }: { firing: Schemas["Firing"]; run: Run }) {
  const runs = [...firing.runs].sort((a, b) => a.shard - b.shard || a.attempt - b.attempt);
  const pages = Math.ceil(runs.length / PAGE_SIZE);
  const asked = Math.trunc(Number(filter("page")));
  const page = asked >= 1 && asked <= pages ? asked : Math.floor(runs.indexOf(run) / PAGE_SIZE) + 1;
  const turn = (by: number) => () => turnPage(String(page + by));
  const { id, duration, executor, result } = RUN_COLUMNS;
  return (
    <Card title={text.firingRuns} actions={<State of={firing.state} />}>
      <Table
        rows={runs.slice((page - 1) * PAGE_SIZE, page * PAGE_SIZE)}
        keyOf={(other) => other.id}
        isCurrent={(other) => other === run}
        columns={[
          id,
          run.shard_count > 1 && { title: common.shard, cell: (other) => other.shard },
          runs.some((other) => other.item) && {
            title: text.item,
            cell: ({ item }) => <span title={item}>{item}</span>,
            look: "fill",
          },
          { title: text.attempt, cell: (other) => other.attempt },
          { title: common.state, cell: (other) => <State of={other.state} /> },
          { title: text.started, cell: (other) => <Time of={other.started} />, minor: true },
          duration,
          executor,
          result,
        ]}
      />
      <Pager back={page > 1 ? turn(-1) : undefined} forward={page < pages ? turn(1) : undefined} />
    </Card>
  );
}

/** Gives way to the page of the run that explains the firing's state. */
export function FiringPage({ id }: { id: string }) {
  const query = useQuery(id, () => readFiring(id));
  const run = query.data?.deciding_run;
  useEffect(() => {
    if (run) redirect(runLink(run));
  }, [run]);
  return (
    <Page title={common.runs}>
      <Loaded query={query}>{() => null}</Loaded>
    </Page>
  );
}

/** One run, among the others of its firing. */
export function RunPage({ id }: { id: string }) {
  const query = useQuery(
    id,
    () => readFiring(id),
    (firing) => (isOpen(firing.state) ? LIVE_MS : CALM_MS),
  );
  const runs = query.data?.runs ?? [];
  const run = runs.find((run) => run.id === Number(id));
  const isLast = !runs.some((other) => other.shard === run?.shard && other.attempt > run.attempt);
  const trail: [string, string][] = [[common.runs, link(["runs"])]];
  if (run?.job.includes("/")) trail.push([run.job, jobLink(run.job)]);
  return (
    <Page
      title={text.runNumber(id)}
      trail={trail}
      badge={run && <State of={run.state} />}
      actions={run && <RunActions run={run} isLast={isLast} />}
    >
      <Loaded query={query}>
        {(firing) =>
          run && (
            <>
              <RunFacts run={run} />
              {run.steps && (
                <Card title={jobText.graph} padded>
                  <RunGraph run={run} retriable={isLast} />
                </Card>
              )}
              {runs.length > 1 && <Attempts firing={firing} run={run} />}
              {!run.steps && run.started && <Log id={run.id} />}
            </>
          )
        }
      </Loaded>
    </Page>
  );
}
