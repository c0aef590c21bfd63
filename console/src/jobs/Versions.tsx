import { useState } from "preact/hooks";
import { may } from "../api/access";
import { api, reply } from "../api/client";
import { usePages } from "../api/query";
import type { Job, Schemas, Step } from "../api/types";
import { setChoice } from "../core/router";
import { without } from "../form/draft";
import { Button } from "../ui/Button";
import { Changes, changesBetween } from "../ui/Changes";
import { ActionDialog, openDialog } from "../ui/Dialog";
import { filter } from "../ui/Filters";
import { Loaded, Notice } from "../ui/Notice";
import { Card } from "../ui/Page";
import { PagedTable } from "../ui/Table";
import { Segments } from "../ui/Tabs";
import { Time } from "../ui/Time";
import { JobsLost, jobsLost } from "../workflows/OwnJobs";
import { Difference, useDifference } from "./Difference";
import { addressOf } from "./parts";
import { text } from "./text";

type Version = Schemas["JobVersion"];

const PAGE_SIZE = 15;

function RollBackDialog({ job, version }: { job: Job; version: number }) {
  const request = { params: addressOf(job), body: { version } };
  const rollBack = async () =>
    (await reply(api.POST("/apps/{app}/jobs/{name}/rollback", request))).status;
  return (
    <ActionDialog
      title={text.rollBackTitle(version)}
      action={text.rollBack}
      onSubmit={rollBack}
      done={text.rolledBack}
    >
      <Loaded query={useDifference(job, { to: version, rollback: true })}>
        {(changes) => {
          const secrets = changes.flatMap(({ field, secret }) => (secret ? field : []));
          const steps = changes.find(({ field }) => field === "steps");
          const lost = steps ? jobsLost(job.steps, (steps.after ?? []) as Step[]) : [];
          return (
            <>
              {lost.length ? <JobsLost of={lost} /> : <p>{text.rollBackHint}</p>}
              <Changes of={changes} />
              {secrets.length > 0 && (
                <Notice tone="warn">{text.rollBackSecrets(secrets.join(", "))}</Notice>
              )}
            </>
          );
        }}
      </Loaded>
    </ActionDialog>
  );
}

function Between(props: { job: Job; from: number; to: number; language?: string }) {
  const { job, from, to, language } = props;
  return (
    <Loaded query={useDifference(job, { from, to })}>
      {(changes) => <Difference of={changes} language={language} />}
    </Loaded>
  );
}

/** `oldest` is given if the chosen version has none before it. */
function Comparison({ job, chosen, oldest }: { job: Job; chosen: number; oldest?: Version }) {
  const [against, setAgainst] = useState<"previous" | "current">("previous");
  const isOld = chosen !== job.version;
  const withCurrent = isOld && (against === "current" || (chosen === 1 && !oldest));
  const [from, to] = withCurrent ? [chosen, job.version] : [chosen - 1, chosen];
  const rollBack = () => openDialog(<RollBackDialog job={job} version={chosen} />);
  const actions = isOld && (
    <>
      <Segments
        label={text.compareWith}
        choices={{ previous: text.withPrevious, current: text.withCurrent }}
        value={withCurrent ? "current" : "previous"}
        onChange={setAgainst}
      />
      {may("editor", job.app) && !job.status.workflow && (
        <Button label={text.rollBack} icon="retry" onClick={rollBack} />
      )}
    </>
  );
  const whole = !withCurrent && oldest?.job;
  return (
    <Card title={whole ? text.versionNumber(chosen) : text.compare(from, to)} actions={actions}>
      {whole ? (
        <Difference
          of={changesBetween({}, without(whole, ["id", "paused", "script.changed"]))}
          language={whole.script?.language}
        />
      ) : (
        <Between key={[from, to].join()} {...{ job, from, to }} language={job.script?.language} />
      )}
    </Card>
  );
}

export function Versions({ job }: { job: Job }) {
  const pages = usePages(job.version, (cursor) => {
    const params = { ...addressOf(job), query: { limit: PAGE_SIZE, cursor } };
    return reply(api.GET("/apps/{app}/jobs/{name}/versions", { params }));
  });
  const { items = [], next } = pages.data ?? {};
  const chosen = Number(filter("version")) || items[0]?.version;
  const oldest = next ? undefined : items.at(-1);
  const pick = ({ version }: Version) => (
    <>
      <Button
        label={text.versionNumber(version)}
        look="quiet"
        onClick={() => setChoice({ version: String(version) })}
      />
      {version === job.version && <span class="tag">{text.current}</span>}
    </>
  );
  return (
    <div class="list-and-detail">
      <Card>
        <PagedTable
          pages={pages}
          keyOf={({ version }) => version}
          isCurrent={({ version }) => version === chosen}
          columns={[
            { title: text.version, cell: pick },
            { title: text.savedAt, cell: ({ at }) => <Time of={at} /> },
            { title: text.savedBy, cell: ({ by }) => <span title={by}>{by}</span>, look: "fill" },
          ]}
        />
      </Card>
      {pages.data && chosen && (
        <Comparison
          job={job}
          chosen={chosen}
          oldest={oldest?.version === chosen ? oldest : undefined}
        />
      )}
    </div>
  );
}
