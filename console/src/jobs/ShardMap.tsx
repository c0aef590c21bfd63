import { api, everyPage, reply } from "../api/client";
import { CALM_MS, LIVE_MS, useQuery } from "../api/query";
import { isOpen, type Job, listOf, OPEN, type Run, type RunState } from "../api/types";
import { runLink } from "../core/links";
import { common, states } from "../core/text";
import { readFiring } from "../runs/RunPage";
import { Loaded } from "../ui/Notice";
import { Card } from "../ui/Page";
import { Table } from "../ui/Table";
import { fullName } from "./parts";
import { text } from "./text";

const BEGUN: RunState[] = ["running", "succeeded", "failed", "timed-out", "lost", "killed"];

/** Every run of the latest firing that has begun. */
async function readLatestRuns(job: Job): Promise<Run[]> {
  const query = { job: fullName(job), state: BEGUN.join(), limit: 1 };
  const [newest] = (await reply(api.GET("/runs", { params: { query } }))).items;
  return newest ? (await readFiring(newest.id)).runs : [];
}

/** Each run of a resident job is a firing of its own. */
const readOpenRuns = (job: Job): Promise<Run[]> =>
  everyPage((page) =>
    api.GET("/runs", { params: { query: { ...page, job: fullName(job), state: OPEN.join() } } }),
  );

const shardCount = (job: Job) => job.shards?.count ?? 1;

function Shards({ job, runs }: { job: Job; runs: Run[] }) {
  const params = listOf(job.shards?.params);
  const byAttempt = [...runs].sort((a, b) => a.attempt - b.attempt);
  const latest = new Map(byAttempt.map((run) => [run.shard, run]));
  const byExecutor = new Map<string, number[]>();
  for (let shard = 0; shard < shardCount(job); shard++) {
    const dealt = !job.resident && job.status.shards?.[shard];
    const executor =
      dealt || (latest.get(shard)?.executor ?? (job.resident ? text.notRunning : text.unassigned));
    const shards = byExecutor.get(executor) ?? [];
    shards.push(shard);
    byExecutor.set(executor, shards);
  }
  const chip = (shard: number) => {
    const run = latest.get(shard);
    const label = `${shard} ${params[shard] ?? ""}`;
    return run ? (
      <a class="badge" data-state={run.state} title={states[run.state]} href={runLink(run.id)}>
        {label}
      </a>
    ) : (
      <span class="tag" title={job.resident ? text.notRunning : text.noRuns}>
        {label}
      </span>
    );
  };
  return (
    <Table
      rows={[...byExecutor]}
      keyOf={([executor]) => executor}
      columns={[
        { title: common.executor, cell: ([executor]) => executor, look: "tight" },
        {
          title: common.shard,
          cell: ([, shards]) => <div class="row">{shards.map(chip)}</div>,
          look: "wrap",
        },
      ]}
    />
  );
}

/** Which executor has which shards, and how each did in the latest firing, or does now. */
export function ShardMap({ job }: { job: Job }) {
  const query = useQuery(
    [job.id, job.resident],
    () => (job.resident ? readOpenRuns(job) : readLatestRuns(job)),
    (runs) => (runs.some((run) => isOpen(run.state)) ? 2 * LIVE_MS : CALM_MS),
  );
  const running = query.data?.filter((run) => run.state === "running").length;
  const count =
    job.resident && running !== undefined && text.runningCount(running, shardCount(job));
  return (
    <Card title={text.shardMap} actions={count}>
      <Loaded query={query}>{(runs) => <Shards job={job} runs={runs} />}</Loaded>
    </Card>
  );
}
