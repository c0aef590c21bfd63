import { type Job, listOf } from "../api/types";
import { translate } from "../core/language";
import { common } from "../core/text";
import { choiceLabels } from "../form/text";
import { Copyable } from "../ui/Copyable";
import { Card, Facts, Pairs } from "../ui/Page";
import { Strip, Tags } from "../ui/State";
import { Relative, Time } from "../ui/Time";
import { WaitingBackfill } from "./BackfillDialog";
import { hookUrl, JobName, JobNames, LastFiring, Schedule } from "./parts";
import { text } from "./text";

function workOf({ handler, script, command, http, steps, image }: Job): string | undefined {
  if (steps) return text.steps(steps.length);
  if (script) return script.language ?? "shell";
  return handler ?? command?.join(" ") ?? http?.url ?? image;
}

function placementOf({ shards, route = "round-robin", steps, http }: Job): string | undefined {
  if (steps || (http && !http.url.startsWith("/"))) return undefined;
  return shards ? text.shards(shards.count) : translate(choiceLabels, route);
}

function sandboxOf({ sandbox, image }: Job): string | undefined {
  if (!sandbox && !image) return undefined;
  const folders = listOf(sandbox?.write).join(", ");
  const network = sandbox?.network === false ? text.noNetwork : text.withNetwork;
  return folders ? `${network} · ${text.writesTo(folders)}` : network;
}

function Hook({ of: job }: { of: Job }) {
  if (!job.hook) return null;
  const events = listOf(job.hook.events).join(", ") || text.allEvents;
  return (
    <figure class="snippet">
      <figcaption>
        {text.hook}{" "}
        <span class="muted">
          · {translate(choiceLabels, job.hook.verify)} · {events}
        </span>
      </figcaption>
      <Copyable text={hookUrl(job)} />
    </figure>
  );
}

export function Summary({ job }: { job: Job }) {
  const { state, next, last_firing, last_success, recent, pause, set, workflow } = job.status;
  const { used_by_hidden = 0 } = job.status;
  const used_by = listOf(job.status.used_by).filter((name) => name !== workflow);
  const users = used_by.length + used_by_hidden > 0 && (
    <>
      <JobNames of={used_by} app={job.app} />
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
          [common.inputs, job.inputs && <Pairs of={job.inputs} />],
          [
            text.artifact,
            job.artifact && <code title={job.artifact.sha256}>{job.artifact.url}</code>,
          ],
          [text.image, job.image && <code>{job.image}</code>],
          [text.sandbox, sandboxOf(job)],
          [text.placement, placementOf(job)],
          [text.timeout, job.timeout],
          [text.retries, !job.resident && job.retries],
          [
            text.then,
            listOf(job.then).length > 0 && <JobNames of={listOf(job.then)} app={job.app} />,
          ],
          [text.definedBy, workflow && <JobName of={workflow} />],
          [text.usedBy, users],
          [text.owner, job.owner],
          [text.tags, job.tags && <Tags of={listOf(job.tags)} />],
          [text.metrics, job.metrics && text.exported],
          [text.set, set],
        ]}
      />
      <Hook of={job} />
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
