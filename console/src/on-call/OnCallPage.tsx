import { may, mayOnSomeApp } from "../api/access";
import { api, reply } from "../api/client";
import { CALM_MS, usePages, useQuery } from "../api/query";
import type { Schemas } from "../api/types";
import { translate } from "../core/language";
import { link, runLink } from "../core/links";
import { common } from "../core/text";
import { JobName, Trouble } from "../jobs/parts";
import { text as jobText } from "../jobs/text";
import { reasons } from "../runs/text";
import { Button } from "../ui/Button";
import { openDialog } from "../ui/Dialog";
import { AppFilter, filter } from "../ui/Filters";
import { Empty, Loaded } from "../ui/Notice";
import { Card, Page } from "../ui/Page";
import { Tags } from "../ui/State";
import { type Column, PagedTable } from "../ui/Table";
import { Tabs } from "../ui/Tabs";
import { Relative, Time } from "../ui/Time";
import { AcknowledgeDialog, SilenceDialog, UndoButton } from "./marks";
import { RetryPeriodDialog } from "./RetryPeriodDialog";
import { Status } from "./Status";
import { text } from "./text";

type Alert = Schemas["Alert"];
type Silence = Schemas["Silence"];

const PAGE_SIZE = 50;

const jobColumn: Column<{ job: string }> = {
  title: common.job,
  cell: ({ job }) => <JobName of={job} />,
};

function actionsColumn<Row extends { job: string }>(
  actions: Column<Row>["cell"],
): Column<Row> | false {
  const cell = (row: Row) => may("operator", row.job.split("/")[0] ?? "") && actions(row);
  return mayOnSomeApp("operator") && { title: common.actions, cell, look: "actions" };
}

function Mark({ label, of: { by, reason } }: { label: string; of: Schemas["Acknowledgement"] }) {
  return (
    <div>
      {label}
      <span class="muted minor"> · {reason ? `${by} · ${reason}` : by}</span>
    </div>
  );
}

function Handling({ of: { acknowledged, silenced, paused } }: { of: Alert }) {
  return (
    <>
      {acknowledged && <Mark label={text.acknowledged} of={acknowledged} />}
      {silenced && <Mark label={text.silenced} of={silenced} />}
      {paused ? jobText.paused : !acknowledged && !silenced && <b>{text.open}</b>}
    </>
  );
}

function Event({ of: { event, reason, run } }: { of: Alert }) {
  return (
    <a href={run ? runLink(run) : undefined} title={reason && translate(reasons, reason)}>
      <Trouble of={event} />
    </a>
  );
}

/** A phone has no room for the state's column, so there the state is under the event. */
const ALERT_COLUMNS: Column<Alert>[] = [
  jobColumn,
  {
    title: text.event,
    cell: (alert) => (
      <>
        <Event of={alert} />
        <div class="on-phone">
          <Handling of={alert} />
        </div>
      </>
    ),
  },
  { title: text.since, cell: ({ since }) => <Relative of={since} />, minor: true },
  {
    title: jobText.lastSuccess,
    cell: (alert) => <Relative of={alert.last_success} />,
    minor: true,
  },
  {
    title: text.channels,
    cell: ({ channels }) =>
      channels.length ? <Tags of={channels} /> : <span class="muted">{text.noChannel}</span>,
    minor: true,
  },
  { title: common.state, cell: (alert) => <Handling of={alert} />, look: "wrap", minor: true },
];

function AlertActions({ of: { job, acknowledged, silenced } }: { of: Alert }) {
  return (
    <>
      {acknowledged ? (
        <UndoButton verb="unacknowledge" job={job} />
      ) : (
        <Button
          label={text.acknowledge}
          look="quiet"
          onClick={() => openDialog(<AcknowledgeDialog job={job} />)}
        />
      )}
      {silenced ? (
        <UndoButton verb="unsilence" job={job} />
      ) : (
        <Button
          label={text.silence}
          look="quiet"
          onClick={() => openDialog(<SilenceDialog job={job} />)}
        />
      )}
    </>
  );
}

function Alerts({ app }: { app?: string }) {
  const read = (cursor?: string) =>
    reply(api.GET("/alerts", { params: { query: { app, cursor, limit: PAGE_SIZE } } }));
  return (
    <PagedTable
      pages={usePages(app, read, CALM_MS)}
      keyOf={({ job }) => job}
      columns={[...ALERT_COLUMNS, actionsColumn<Alert>((alert) => <AlertActions of={alert} />)]}
      empty={<Empty title={text.noAlerts} />}
    />
  );
}

function Silences({ app }: { app?: string }) {
  const read = (cursor?: string) =>
    reply(api.GET("/silences", { params: { query: { app, cursor, limit: PAGE_SIZE } } }));
  return (
    <PagedTable<Silence>
      pages={usePages(app, read, CALM_MS)}
      keyOf={({ job }) => job}
      columns={[
        jobColumn,
        { title: text.until, cell: ({ until }) => <Time of={until} /> },
        { title: text.by, cell: ({ by }) => by, minor: true },
        { title: common.reason, cell: ({ reason }) => reason, look: "wrap", minor: true },
        actionsColumn(({ job }) => <UndoButton verb="unsilence" job={job} />),
      ]}
      empty={<Empty title={text.noSilences} />}
    />
  );
}

export function OnCallPage() {
  const app = filter("app");
  const list = filter("list") === "silences" ? "silences" : "alerts";
  const read = () => reply(api.GET("/status", { params: { query: { app } } }));
  const actions = (
    <>
      <AppFilter />
      {(app ? may("operator", app) : mayOnSomeApp("operator")) && (
        <>
          <Button label={text.newSilence} onClick={() => openDialog(<SilenceDialog />)} />
          <Button
            label={text.retryPeriod}
            icon="retry"
            onClick={() => openDialog(<RetryPeriodDialog app={app} />)}
          />
        </>
      )}
    </>
  );
  return (
    <Page title={text.onCall} actions={actions}>
      <Loaded query={useQuery(app, read, CALM_MS)}>{(status) => <Status of={status} />}</Loaded>
      <Tabs
        label={text.onCall}
        tabs={{ alerts: text.alerts, silences: text.silences }}
        current={list}
        hrefOf={(list) => link(["on-call"], { app, list })}
      />
      <Card>{list === "alerts" ? <Alerts app={app} /> : <Silences app={app} />}</Card>
    </Page>
  );
}
