import { may } from "../api/access";
import { namesOf, useApps } from "../api/lists";
import { useQuery } from "../api/query";
import type { Job, JobFields } from "../api/types";
import { hasDraft } from "../core/drafts";
import { link } from "../core/links";
import { common } from "../core/text";
import { MASK } from "../form/draft";
import { orGone } from "../form/edit";
import { readJob } from "../jobs/parts";
import { text as jobText } from "../jobs/text";
import { Button } from "../ui/Button";
import { filter } from "../ui/Filters";
import { Empty, Loaded, Warnings } from "../ui/Notice";
import { Page } from "../ui/Page";
import { asNewJob, fieldsOf } from "./draft";
import { JobEditor } from "./JobEditor";
import { text } from "./text";

/** Null if the job that was to be copied is gone. */
async function readOriginal(): Promise<{ original?: Job | null }> {
  const [app, name] = filter("copy")?.split("/") ?? [];
  if (!app || !name) return {};
  return { original: await orGone(readJob({ app, name })) };
}

function NewJob(props: { workflow: boolean; apps: string[]; original?: Job | null }) {
  const { workflow, original } = props;
  const apps = props.apps.filter((name) => may("editor", name));
  const app = apps.find((name) => name === (original?.app ?? filter("app"))) ?? apps[0];
  if (!app && !hasDraft("page"))
    return (
      <Empty title={text.noApps} hint={text.noAppsHint}>
        <Button label={common.apps} href={link(["apps"])} />
      </Empty>
    );
  const blank: JobFields = original
    ? { ...asNewJob(fieldsOf(original)), app, name: `${original.name}-copy` }
    : { app, ...(workflow && { steps: [{ job: "" }] }) };
  if (original?.status.state === "paused") blank.paused = true;
  const notes = [
    ...(original === null ? [text.originalGone] : []),
    ...(JSON.stringify(blank).includes(`"${MASK}"`) ? [text.secretsNotCopied] : []),
  ];
  return (
    <>
      <Warnings of={notes} />
      <JobEditor blank={blank} />
    </>
  );
}

export function NewJobPage({ workflow }: { workflow: boolean }) {
  const list = workflow ? "workflows" : "jobs";
  const apps = useApps();
  const copy = useQuery("original", readOriginal);
  return (
    <Page
      title={workflow ? jobText.newWorkflow : jobText.newJob}
      trail={[[common[list], link([list])]]}
    >
      <Loaded query={apps}>
        {(apps) => (
          <Loaded query={copy}>
            {({ original }) => (
              <NewJob workflow={workflow} apps={namesOf(apps)} original={original} />
            )}
          </Loaded>
        )}
      </Loaded>
    </Page>
  );
}
