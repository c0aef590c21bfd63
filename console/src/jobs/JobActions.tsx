import { may } from "../api/access";
import { api } from "../api/client";
import type { Job } from "../api/types";
import { link } from "../core/links";
import { Button } from "../ui/Button";
import { ActionDialog, openDialog } from "../ui/Dialog";
import { toast } from "../ui/Toast";
import { BackfillDialog } from "./BackfillDialog";
import { addressOf, fullName } from "./parts";
import { PauseDialog } from "./PauseDialog";
import { text } from "./text";
import { TriggerDialog } from "./TriggerDialog";

export function KillAllDialog({ job }: { job: Job }) {
  async function kill() {
    let count = 0;
    for (let more = true; more;) {
      const { data } = await api.POST("/apps/{app}/jobs/{name}/kill", { params: addressOf(job) });
      count += data?.killed.length ?? 0;
      more = data?.more ?? false;
    }
    toast(text.killedCount(count));
  }
  return (
    <ActionDialog title={text.killAll} action={text.killAll} danger onSubmit={kill}>
      <p>{job.resident ? text.killResidentHint : text.killAllHint}</p>
    </ActionDialog>
  );
}

export function JobActions({ job }: { job: Job }) {
  if (!may("operator", job.app) || job.unreadable) return null;
  const { state, pause, workflow } = job.status;
  const copy = link([job.steps ? "workflows" : "jobs", "new"], { copy: fullName(job) });
  const ask = (verb: "pause" | "resume") => () =>
    openDialog(<PauseDialog verb={verb} jobs={[fullName(job)]} />);
  return (
    <>
      {may("editor", job.app) && workflow && (
        <Button
          label={text.editWorkflow}
          href={link(["workflows", ...workflow.split("/"), "edit"])}
        />
      )}
      {may("editor", job.app) && <Button label={text.copy} icon="copy" href={copy} />}
      {(job.cron ?? job.every) && (
        <Button label={text.backfill} onClick={() => openDialog(<BackfillDialog job={job} />)} />
      )}
      {(state !== "paused" || pause?.until) && (
        <Button label={text.pause} icon="pause" onClick={ask("pause")} />
      )}
      {(state === "paused" || pause) && (
        <Button label={text.resume} icon="retry" onClick={ask("resume")} />
      )}
      {!job.resident && (
        <Button
          label={text.trigger}
          icon="play"
          look="primary"
          onClick={() => openDialog(<TriggerDialog job={job} />)}
        />
      )}
    </>
  );
}
