import { ALL_APPS, may } from "../api/access";
import { api, reply } from "../api/client";
import { CALM_MS, usePages } from "../api/query";
import type { App } from "../api/types";
import { formatCount } from "../core/format";
import { allJobsLink, appLink, link } from "../core/links";
import { go } from "../core/router";
import { common } from "../core/text";
import { useEdit } from "../form/edit";
import { Field } from "../form/Field";
import { Button } from "../ui/Button";
import { ActionDialog, openDialog } from "../ui/Dialog";
import { Dash } from "../ui/Time";
import { Empty } from "../ui/Notice";
import { Card, Page } from "../ui/Page";
import { Badge, UnreadableBadge } from "../ui/State";
import { type Column, PagedTable } from "../ui/Table";
import { appLabels, text } from "./text";

function NewAppDialog() {
  const form = useEdit<"AppFields", App>("AppFields", appLabels, { stored: undefined });
  async function create() {
    const app = form.draft.name ?? "";
    const request = { params: { path: { app } }, body: form.fields };
    await form.save((headers) => reply(api.PUT("/apps/{app}", { ...request, headers })));
    go(appLink(app, "connect"));
  }
  return (
    <ActionDialog title={text.newApp} action={common.add} form={form} onSubmit={create}>
      <Field form={form} path="name" required />
      <Field form={form} path="title" />
    </ActionDialog>
  );
}

export function ExecutorCount({ of: app }: { of: App }) {
  const { status } = app;
  if (app.unreadable) return <UnreadableBadge of={app} />;
  if (status.executors) return <Badge tone="succeeded" label={text.online(status.executors)} />;
  return <Badge tone={status.jobs ? "timed-out" : "skipped"} label={text.noExecutors} />;
}

type Counted = "jobs" | "workflows" | "paused" | "failing";

function countColumn(title: string, key: Counted): Column<App> {
  const listOf = (app: string) =>
    key === "jobs" || key === "workflows" ? link([key], { app }) : allJobsLink(app, key);
  const cell = ({ name, status }: App) =>
    status[key] ? <a href={listOf(name)}>{formatCount(status[key])}</a> : <Dash />;
  return { title, cell, look: "number", minor: key !== "jobs" };
}

const COLUMNS: Column<App>[] = [
  {
    title: common.name,
    cell: ({ name }) => (
      <a class="name" href={appLink(name)}>
        {name}
      </a>
    ),
  },
  { title: text.title, cell: (app) => app.title, look: "fill", minor: true },
  { title: common.executors, cell: (app) => <ExecutorCount of={app} /> },
  countColumn(common.jobs, "jobs"),
  countColumn(common.workflows, "workflows"),
  countColumn(text.paused, "paused"),
  countColumn(text.failing, "failing"),
];

export function AppsPage() {
  const read = (cursor?: string) => reply(api.GET("/apps", { params: { query: { cursor } } }));
  const add = may("admin", ALL_APPS) && (
    <Button
      label={text.newApp}
      icon="plus"
      look="primary"
      onClick={() => openDialog(<NewAppDialog />)}
    />
  );
  return (
    <Page title={common.apps} actions={add}>
      <Card>
        <PagedTable
          pages={usePages("apps", read, CALM_MS)}
          keyOf={(app) => app.id}
          columns={COLUMNS}
          empty={<Empty title={text.noApps} hint={text.noAppsHint} />}
        />
      </Card>
    </Page>
  );
}
