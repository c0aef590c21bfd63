import type { Run } from "../api/types";
import { firingLink, runLink, versionLink } from "../core/links";
import { causes, common } from "../core/text";
import { JobName } from "../jobs/parts";
import { Card, Facts, Pairs } from "../ui/Page";
import { Elapsed, Time } from "../ui/Time";
import { explain } from "./RunTable";
import { text } from "./text";

export function RunFacts({ run }: { run: Run }) {
  const why = explain(run);
  const time = (of?: string) => of && <Time of={of} />;
  const parentLink = run.cause === "then" ? firingLink : runLink;
  const onSchedule = run.cause === "schedule" && run.attempt === 1 && run.started;
  const version = <a href={versionLink(run.job, run.job_version)}>{run.job_version}</a>;
  return (
    <Card padded>
      {(why ?? run.message) && (
        <div class="outcome" data-state={run.state}>
          {why && <b>{why}</b>}
          {run.message && <pre tabIndex={0}>{run.message}</pre>}
        </div>
      )}
      <Facts
        of={[
          [common.job, <JobName of={run.job} />],
          [common.due, time(run.due)],
          [text.covers, run.count],
          [text.coversUntil, time(run.due_until)],
          [text.notBefore, time(run.not_before)],
          [text.started, time(run.started)],
          [text.ended, time(run.ended)],
          [common.duration, run.started && <Elapsed from={run.started} until={run.ended} />],
          [text.lateness, onSchedule && <Elapsed from={run.due} until={run.started} />],
          [text.cause, [causes[run.cause], run.by].filter(Boolean).join(" · ")],
          [
            text.parent,
            run.parent && <a href={parentLink(run.parent)}>{text.runNumber(run.parent)}</a>,
          ],
          [common.firingKey, run.key && <code>{run.key}</code>],
          [text.step, run.step],
          [text.item, run.item && <code>{run.item}</code>],
          [common.executor, run.executor],
          [common.shard, run.shard_count > 1 && `${run.shard} / ${run.shard_count}`],
          [text.attempt, run.attempt],
          [text.version, run.job.includes("/") ? version : run.job_version],
          [common.params, run.params && <code>{run.params}</code>],
          [common.inputs, run.inputs && <Pairs of={run.inputs} />],
          [text.outputs, run.outputs && <Pairs of={run.outputs} />],
        ]}
      />
    </Card>
  );
}
