// The small views of a job that several pages share.
import { mayOnSomeApp } from "../api/access";
import { api, nodeUrl, reply } from "../api/client";
import type { Job } from "../api/types";
import { viewerZone } from "../core/format";
import { translate } from "../core/language";
import { firingLink, jobLink, link } from "../core/links";
import { Button } from "../ui/Button";
import { filter } from "../ui/Filters";
import { Empty } from "../ui/Notice";
import { Badge, UnreadableBadge } from "../ui/State";
import { Dash, Relative } from "../ui/Time";
import { scheduleInWords } from "./schedule";
import { text, troubles } from "./text";

export type Kind = "job" | "workflow";

const GRAVE = ["failed", "timed-out", "lost", "unheard", "unreadable"];

export const fullName = ({ app, name }: Job): string => `${app}/${name}`;

/** The parameters of a job's routes. */
export const addressOf = ({ app, name }: { app: string; name: string }) => ({
  path: { app, name },
});

export const hookUrl = ({ app, name }: { app: string; name: string }): string =>
  `${nodeUrl}/hooks/${encodeURIComponent(app)}/${encodeURIComponent(name)}`;

export const readJob = (job: { app: string; name: string }): Promise<Job> =>
  reply(api.GET("/apps/{app}/jobs/{name}", { params: addressOf(job) }));

export const pageOf = (job: Job, ...rest: string[]): string =>
  link([job.steps ? "workflows" : "jobs", job.app, job.name, ...rest]);

/** `of` is APP/NAME. A removed job has no such name, and no page. */
export function JobName({ of, href }: { of: string; href?: string }) {
  const [app, name] = of.split("/");
  if (!name) return <span class="muted">{of}</span>;
  return (
    <a class="name" href={href ?? jobLink(of)} title={of}>
      <span class="muted">{app}/</span>
      {name}
    </a>
  );
}

export function Trouble({ of }: { of: string }) {
  return (
    <Badge tone={GRAVE.includes(of) ? "failed" : "timed-out"} label={translate(troubles, of)} />
  );
}

function StateBadge({ of: { state, trouble } }: { of: Job["status"] }) {
  if (state === "paused") return <Badge tone="skipped" label={text.paused} />;
  if (!trouble && state === "ended") return <Badge tone="skipped" label={text.ended} />;
  return trouble ? <Trouble of={trouble} /> : <Badge tone="succeeded" label={text.active} />;
}

/** With the pause or the resume that is to come. */
export function JobState({ of: job }: { of: Job }) {
  if (job.unreadable) return <UnreadableBadge of={job} />;
  const { state, pause } = job.status;
  const [verb, time] =
    state === "paused" ? [text.resumes, pause?.until] : [text.pauses, pause?.from];
  return (
    <span>
      <StateBadge of={job.status} />
      {time && (
        <small>
          {` ${verb} `}
          <Relative of={time} />
        </small>
      )}
    </span>
  );
}

export function LastFiring({ of: { status } }: { of: Job }) {
  if (!status.last_firing) return <Dash />;
  return (
    <a href={firingLink(status.last_firing)}>
      <Relative of={status.last_ended} />
    </a>
  );
}

/** One a line. A name with no app is of `app`. */
export function JobNames({ of, app }: { of: string[]; app: string }) {
  return (
    <>
      {of.map((name) => (
        <div>
          <JobName of={name.includes("/") ? name : `${app}/${name}`} />
        </div>
      ))}
    </>
  );
}

export function Schedule({ of: job }: { of: Job }) {
  const words = scheduleInWords(job);
  // A list may cut the words short.
  return (
    <span title={job.cron ? `${words}\n${job.cron}` : words}>
      {words}
      {job.cron && job.zone !== viewerZone && <span class="muted"> · {job.zone}</span>}
    </span>
  );
}

export function NewJobButton({ kind }: { kind: Kind }) {
  if (!mayOnSomeApp("editor")) return null;
  return (
    <Button
      label={kind === "job" ? text.newJob : text.newWorkflow}
      icon="plus"
      look="primary"
      href={link([`${kind}s`, "new"], { app: filter("app") })}
    />
  );
}

export function NoJobs({ kind }: { kind: Kind }) {
  const [title, hint] =
    kind === "job" ? [text.noJobs, text.noJobsHint] : [text.noWorkflows, text.noWorkflowsHint];
  return (
    <Empty title={title} hint={hint}>
      <NewJobButton kind={kind} />
    </Empty>
  );
}
