import type { ComponentChildren } from "preact";
import { api, reply } from "../api/client";
import type { paths } from "../api/generated/openapi";
import { LIVE_MS, type Pages, usePages } from "../api/query";
import type { Run } from "../api/types";
import { translate } from "../core/language";
import { runLink } from "../core/links";
import { causes, common } from "../core/text";
import { JobName } from "../jobs/parts";
import { State } from "../ui/State";
import { type Column, PagedTable } from "../ui/Table";
import { Elapsed, Time } from "../ui/Time";
import { reasons, text, waits } from "./text";

const PAGE_SIZE = 50;

export function useRuns(filters: paths["/runs"]["get"]["parameters"]["query"]): Pages<Run> {
  const read = (cursor?: string) =>
    reply(api.GET("/runs", { params: { query: { ...filters, cursor, limit: PAGE_SIZE } } }));
  return usePages(filters, read, 2 * LIVE_MS);
}

/** Why the run is in its state, where the node says. */
export function explain({ state, reason, waits_for }: Run): string | undefined {
  if (reason) return translate(reasons, reason);
  if (state !== "pending") return undefined;
  return waits_for ? translate(waits, waits_for) : text.waits;
}

function placeOf({ shard, shard_count, attempt, count = 1 }: Run): string {
  const parts = [
    shard_count > 1 && text.shardOf(shard, shard_count),
    attempt > 1 && text.attemptNumber(attempt),
    count > 1 && `×${count}`,
  ];
  return parts.filter(Boolean).join(" · ");
}

export const RUN_COLUMNS = {
  id: { title: common.run, cell: (run) => <a href={runLink(run.id)}>{run.id}</a> },
  job: {
    title: common.job,
    cell: (run) => <JobName of={run.job} href={runLink(run.id)} />,
    look: "fill",
  },
  state: {
    title: common.state,
    cell: (run) => (
      <>
        <State of={run.state} /> <span class="muted minor">{placeOf(run)}</span>
      </>
    ),
  },
  due: { title: common.due, cell: (run) => <Time of={run.due} /> },
  duration: {
    title: common.duration,
    cell: (run) => <Elapsed from={run.started} until={run.ended} />,
    look: "number",
    minor: true,
  },
  cause: { title: text.cause, cell: (run) => causes[run.cause], minor: true },
  executor: { title: common.executor, cell: (run) => run.executor, minor: true },
  result: {
    title: text.result,
    cell: (run) => <span class="muted">{explain(run) ?? run.message?.slice(0, 300)}</span>,
    look: "fill",
    minor: true,
  },
} satisfies Record<string, Column<Run>>;

export function RunTable(props: {
  pages: Pages<Run>;
  ofOneJob?: boolean;
  empty: ComponentChildren;
}) {
  const { id, job, state, due, duration, cause, executor, result } = RUN_COLUMNS;
  const names = props.ofOneJob ? [id] : [{ ...id, minor: true }, job];
  return (
    <PagedTable
      pages={props.pages}
      keyOf={(run) => run.id}
      empty={props.empty}
      columns={[...names, state, due, duration, cause, executor, result]}
    />
  );
}
