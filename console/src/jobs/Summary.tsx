import { type Job, listOf } from "../api/types";
import { translate } from "../core/language";
import { common } from "../core/text";
import { choiceLabels } from "../form/text";
import { Card, Facts } from "../ui/Page";
import { Strip, Tags } from "../ui/State";
import { Relative, Time } from "../ui/Time";
import { WaitingBackfill } from "./BackfillDialog";
import { JobName, LastFiring, Schedule } from "./parts";
import { text } from "./text";

function workOf({ handler, script, command, http, steps }: Job): string | undefined {
  if (steps) return text.steps(steps.length);
  if (script) return script.language ?? "shell";
  return handler ?? command?.join(" ") ?? http?.url;
}

function placementOf({ shards, route = "round-robin", steps, http }: Job): string | undefined {
  if (steps || (http && !http.url.startsWith("/"))) return undefined;
  return shards ? text.shards(shards.count) : translate(choiceLabels, route);
}

function Jobs({ of, app }: { of: string[]; app: string }) {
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

export function Summary({ job }: { job: Job }) {
  const { state, next, last_firing, last_success, recent, pause, set } = job.status;
  const { used_by = [], used_by_hidden = 0 } = job.status;
  const users = used_by.length + used_by_hidden > 0 && (
    <>
      <Jobs of={used_by} app={job.app} />
      {used_by_hidden > 0 && text.usedByHidden(used_by_hidden)}
    </>
  );
  return (
    <Card padded>
      {job.description && <p class="prose">{job.description}</p>}
      <Facts
        of={[
          [text.schedule, <Schedule of={job} />],
          [text.next, next && <Time of={next} />],
          [text.lastFiring, !!last_firing && <LastFiring of={job} />],
          [text.lastSuccess, last_success && <Relative of={last_success} />],
          [text.recent, <Strip recent={recent} />],
          [text.work, <code>{workOf(job)}</code>],
          [common.params, job.params && <code>{job.params}</code>],
          [text.placement, placementOf(job)],
          [text.timeout, job.timeout],
          [text.retries, job.retries],
          [text.then, listOf(job.then).length > 0 && <Jobs of={listOf(job.then)} app={job.app} />],
          [text.usedBy, users],
          [text.owner, job.owner],
          [text.tags, job.tags && <Tags of={listOf(job.tags)} />],
          [text.set, set],
        ]}
      />
      {pause && (
        <div class="notice info">
          <b>{state === "paused" ? text.paused : text.pauseToCome}</b>
          <Facts
            of={[
              [text.pauseFrom, pause.from && <Time of={pause.from} />],
              [text.pauseUntil, pause.until && <Time of={pause.until} />],
              [text.pauseBy, pause.by],
              [text.pauseReason, pause.reason],
            ]}
          />
        </div>
      )}
      <WaitingBackfill job={job} />
    </Card>
  );
}
