import { may } from "../api/access";
import { api, reply } from "../api/client";
import { CALM_MS, usePages } from "../api/query";
import type { Job, Run, Schemas } from "../api/types";
import { formatCount } from "../core/format";
import { common } from "../core/text";
import { CancelButton } from "../runs/RunActions";
import { RUN_COLUMNS } from "../runs/RunTable";
import { text as runText } from "../runs/text";
import { filter, TextFilter } from "../ui/Filters";
import { Empty } from "../ui/Notice";
import { Card } from "../ui/Page";
import { type Column, PagedTable } from "../ui/Table";
import { Relative } from "../ui/Time";
import { addressOf, fullName } from "./parts";
import { text } from "./text";

const PAGE_SIZE = 50;
/** The node counts no further. */
const COUNTED_MAX = 100_000;

const COLUMNS: Column<Run>[] = [
  RUN_COLUMNS.id,
  { title: common.firingKey, cell: ({ key }) => <span title={key}>{key}</span>, look: "fill" },
  { ...RUN_COLUMNS.due, minor: true },
  { title: text.fires, cell: ({ due }) => <Relative of={due} /> },
  { title: common.params, cell: ({ params }) => params?.slice(0, 300), look: "fill", minor: true },
  { title: runText.by, cell: ({ by }) => by, minor: true },
];

const CANCEL: Column<Run> = {
  title: common.actions,
  cell: (run) => run.waits_for === "time" && <CancelButton run={run} look="quiet" />,
  look: "actions",
};

/** A key also finds a firing that no longer waits. */
function read(job: Job, key?: string, cursor?: string): Promise<Schemas["DelayedFirings"]> {
  const query = { limit: PAGE_SIZE, cursor };
  return reply(
    key
      ? api.GET("/runs", { params: { query: { ...query, job: fullName(job), key } } })
      : api.GET("/apps/{app}/jobs/{name}/delayed", { params: { ...addressOf(job), query } }),
  );
}

export function Delayed({ job }: { job: Job }) {
  const key = filter("key");
  const pages = usePages([job.id, key], (cursor) => read(job, key, cursor), CALM_MS);
  const { count = 0 } = (pages.data ?? {}) as { count?: number };
  const [title, hint] = key
    ? [text.noSuchKey, text.noSuchKeyHint]
    : [text.noDelayed, text.noDelayedHint];
  return (
    <>
      <div class="filters row">
        <TextFilter name="key" label={text.findKey} main />
        {count > 0 && text.waitingCount(formatCount(count) + (count < COUNTED_MAX ? "" : "+"))}
      </div>
      <Card>
        <PagedTable
          pages={pages}
          keyOf={({ id }) => id}
          columns={[...COLUMNS, !!key && RUN_COLUMNS.state, may("operator", job.app) && CANCEL]}
          empty={<Empty title={title} hint={hint} />}
        />
      </Card>
    </>
  );
}
