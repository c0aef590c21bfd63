import type { Schemas } from "../api/types";
import { allJobsLink, appLink, link } from "../core/links";
import { common } from "../core/text";
import { fullName, JobName, JobState, LastFiring } from "../jobs/parts";
import { text as jobText } from "../jobs/text";
import { filter } from "../ui/Filters";
import { Empty } from "../ui/Notice";
import { Card } from "../ui/Page";
import { Badge, Strip } from "../ui/State";
import { Table } from "../ui/Table";
import { text } from "./text";

const SHOWN = 10;

export function Attention({ overview }: { overview: Schemas["Overview"] }) {
  const { attention, idle_apps } = overview;
  const all = allJobsLink(filter("app"), "failing");
  return (
    <Card
      title={text.attention}
      actions={attention.length > SHOWN && <a href={all}>{text.seeAll}</a>}
    >
      <Table
        rows={attention.slice(0, SHOWN)}
        keyOf={(job) => job.id}
        empty={!idle_apps.length && <Empty title={text.allWell} hint={text.allWellHint} />}
        columns={[
          { title: common.job, cell: (job) => <JobName of={fullName(job)} />, look: "fill" },
          { title: common.state, cell: (job) => <JobState of={job} /> },
          {
            title: jobText.recent,
            cell: (job) => <Strip recent={job.status.recent} />,
            minor: true,
          },
          { title: jobText.lastFiring, cell: (job) => <LastFiring of={job} /> },
        ]}
      />
      {idle_apps.length > 0 && (
        <ul class="idle-apps">
          {idle_apps.slice(0, SHOWN).map((app) => (
            <li class="row">
              <a class="name" href={appLink(app)}>
                {app}
              </a>
              <Badge tone="timed-out" label={text.noExecutor} />
              <a href={appLink(app, "connect")}>{text.connectOne}</a>
            </li>
          ))}
          {idle_apps.length > SHOWN && (
            <li>
              <a href={link(["apps"])}>{text.seeAll}</a>
            </li>
          )}
        </ul>
      )}
    </Card>
  );
}
