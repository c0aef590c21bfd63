import { api, reply } from "../api/client";
import { CALM_MS, LIVE_MS, useQuery } from "../api/query";
import { isOpen, type Job, listOf, type Run, type RunState } from "../api/types";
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

function Shards({ job, runs }: { job: Job; runs: Run[] }) {
  const params = listOf(job.shards?.params);
  const byAttempt = [...runs].sort((a, b) => a.attempt - b.attempt);
  const latest = new Map(byAttempt.map((run) => [run.shard, run]));
  const byExecutor = new Map<string, number[]>();
  for (let shard = 0; shard < (job.shards?.count ?? 0); shard++) {
    const executor = job.status.shards?.[shard] || (latest.get(shard)?.executor ?? text.unassigned);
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
      <span class="tag" title={text.noRuns}>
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

/** Which executor has which shards, and how each did in the latest firing. */
export function ShardMap({ job }: { job: Job }) {
  const query = useQuery(
    job.id,
    () => readLatestRuns(job),
    (runs) => (runs.some((run) => isOpen(run.state)) ? 2 * LIVE_MS : CALM_MS),
  );
  return (
    <Card title={text.shardMap}>
      <Loaded query={query}>{(runs) => <Shards job={job} runs={runs} />}</Loaded>
    </Card>
  );
}
