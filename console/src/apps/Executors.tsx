import { may } from "../api/access";
import { api, reply } from "../api/client";
import { CALM_MS, refresh, usePages } from "../api/query";
import { type Executor, OPEN } from "../api/types";
import { appLink, runsLink } from "../core/links";
import { common } from "../core/text";
import { Button } from "../ui/Button";
import { ActionDialog, openDialog } from "../ui/Dialog";
import { Empty } from "../ui/Notice";
import { Card } from "../ui/Page";
import { Badge, Tags } from "../ui/State";
import { type Column, PagedTable } from "../ui/Table";
import { Relative } from "../ui/Time";
import { abilities, sources, text } from "./text";

const DIALECTS: Record<Executor["dialect"], string> = {
  "xxl-job": "XXL-JOB",
  "xxl-job-3.5": "XXL-JOB 3.5",
  agent: "Agent",
  sdk: "SDK",
};

function Condition({ of: { unreachable, draining, open_runs, old_token } }: { of: Executor }) {
  if (unreachable) return <Badge tone="failed" label={text.unreachable} />;
  if (draining) return <Badge tone="skipped" label={open_runs ? text.draining : text.drained} />;
  return old_token ? null : <Badge tone="succeeded" label={text.healthy} />;
}

function Health({ of: executor }: { of: Executor }) {
  return (
    <>
      <Condition of={executor} />{" "}
      {executor.old_token && <Badge tone="timed-out" label={text.oldToken} />}
    </>
  );
}

function Load({ of: { app, name, open_runs, capacity } }: { of: Executor }) {
  return (
    <a class="load" href={runsLink({ app, executor: name, states: OPEN })}>
      {capacity && (
        <progress class="minor" aria-label={text.load} max={capacity} value={open_runs} />
      )}
      {capacity ? `${open_runs} / ${capacity}` : open_runs}
    </a>
  );
}

function DrainButton({ of: { app, name, draining } }: { of: Executor }) {
  const send = (verb: "drain" | "resume") =>
    api.POST(`/apps/{app}/executors/${verb}`, { params: { path: { app } }, body: { name } });
  if (draining) return <Button label={text.resume} onClick={() => send("resume").then(refresh)} />;
  const dialog = (
    <ActionDialog title={text.drainTitle(name)} action={text.drain} onSubmit={() => send("drain")}>
      <p>{text.drainHint}</p>
    </ActionDialog>
  );
  return <Button label={text.drain} onClick={() => openDialog(dialog)} />;
}

const offersOf = ({ labels, handlers }: Executor) => [
  ...Object.entries(labels).map((pair) => pair.join("=")),
  ...handlers,
];

const abilitiesOf = (executor: Executor) =>
  Object.entries(abilities).flatMap(([word, label]) =>
    executor.abilities?.includes(word) ? label : [],
  );

const COLUMNS: Column<Executor>[] = [
  { title: common.name, cell: ({ name }) => <span class="name">{name}</span> },
  { title: text.health, cell: (executor) => <Health of={executor} /> },
  { title: text.load, cell: (executor) => <Load of={executor} /> },
  { title: text.dialect, cell: ({ dialect }) => DIALECTS[dialect], minor: true },
  { title: text.source, cell: ({ source }) => sources[source], minor: true },
  {
    title: text.abilities,
    cell: (executor) => abilitiesOf(executor).join(", "),
    look: "wrap",
    minor: true,
  },
  {
    title: text.offers,
    cell: (executor) => (
      <span title={offersOf(executor).join(", ")}>
        <Tags of={offersOf(executor)} />
      </span>
    ),
    look: "fill",
    minor: true,
  },
  { title: text.seen, cell: ({ seen }) => <Relative of={seen} />, look: "number", minor: true },
];

export function Executors({ app }: { app: string }) {
  const read = (cursor?: string) =>
    reply(api.GET("/executors", { params: { query: { app, cursor } } }));
  const drain: Column<Executor> = {
    title: common.actions,
    cell: (executor) => <DrainButton of={executor} />,
    look: "actions",
  };
  return (
    <Card>
      <PagedTable
        pages={usePages(app, read, CALM_MS)}
        keyOf={({ name, incarnation = "" }) => name + incarnation}
        columns={[...COLUMNS, may("operator", app) && drain]}
        empty={
          <Empty title={text.noExecutors} hint={text.noExecutorsHint}>
            <Button label={text.snippet} look="primary" href={appLink(app, "connect")} />
          </Empty>
        }
      />
    </Card>
  );
}
