import { ALL_APPS, may } from "../api/access";
import { api, nodeUrl, reply } from "../api/client";
import { CALM_MS, useQuery } from "../api/query";
import type { Schemas } from "../api/types";
import { formatSpan } from "../core/format";
import { common } from "../core/text";
import { Icon } from "../ui/Icon";
import { Loaded } from "../ui/Notice";
import { Card, Facts, Page } from "../ui/Page";
import { Badge } from "../ui/State";
import { type Column, Table } from "../ui/Table";
import { Relative, Time } from "../ui/Time";
import { nameColumn } from "./actions";
import { text } from "./text";

type Node = Schemas["Node"];

const STORES = { sqlite: "SQLite", postgres: "PostgreSQL", mysql: "MySQL" };

function NodeState({ of: { live, stopping } }: { of: Node }) {
  if (!live) return <Badge tone="failed" label={text.gone} />;
  return (
    <Badge
      tone={stopping ? "timed-out" : "succeeded"}
      label={stopping ? text.stopping : text.live}
    />
  );
}

const columnsOf = (nodes: Node[]): Column<Node>[] => [
  nameColumn,
  {
    title: common.state,
    cell: (node) => (
      <>
        <NodeState of={node} />{" "}
        {nodes.some((other) => other.live && other.format > node.format) && (
          <Badge tone="timed-out" label={text.behind} />
        )}
      </>
    ),
  },
  { title: text.partitions, cell: (node) => node.partitions.length, look: "number" },
  { title: text.address, cell: (node) => node.url, look: "fill", minor: true },
  { title: text.version, cell: (node) => node.version, minor: true },
  {
    title: text.skew,
    cell: (node) => formatSpan(Math.abs(node.skew_ms)),
    look: "number",
    minor: true,
  },
  { title: text.started, cell: (node) => <Time of={node.started} />, minor: true },
  { title: text.seen, cell: (node) => <Relative of={node.seen} />, look: "number", minor: true },
];

export function ClusterPage() {
  const query = useQuery("cluster", () => reply(api.GET("/cluster")), CALM_MS);
  const backup = may("admin", ALL_APPS) && (
    <a class="button" href={`${nodeUrl}/api/v1/backup`} download="">
      <Icon name="download" />
      {text.backup}
    </a>
  );
  return (
    <Page title={text.cluster} actions={backup}>
      <Loaded query={query}>
        {({ store, format, partitions, unowned, nodes }) => (
          <>
            <Card padded>
              <Facts
                of={[
                  [text.store, STORES[store]],
                  [text.format, format],
                  [text.partitions, partitions],
                  [text.unowned, unowned ? <Badge tone="failed" label={String(unowned)} /> : 0],
                ]}
              />
              {store === "sqlite" && <p class="muted">{text.single}</p>}
            </Card>
            <Card title={text.nodes}>
              <Table rows={nodes} keyOf={({ id }) => id} columns={columnsOf(nodes)} />
            </Card>
          </>
        )}
      </Loaded>
    </Page>
  );
}
