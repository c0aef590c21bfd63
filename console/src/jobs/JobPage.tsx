import { useEffect, useRef } from "preact/hooks";
import { may } from "../api/access";
import { api, ApiError, reply } from "../api/client";
import { CALM_MS, useQuery } from "../api/query";
import type { Job } from "../api/types";
import { hasDraft } from "../core/drafts";
import { link } from "../core/links";
import { redirect, route } from "../core/router";
import { common } from "../core/text";
import { JobEditor, RemoveJobButton } from "../editor/JobEditor";
import { baseOfPageDraft, orGone } from "../form/edit";
import { Copyable } from "../ui/Copyable";
import { Loaded, Unreadable, Warnings } from "../ui/Notice";
import { Page } from "../ui/Page";
import { Tabs } from "../ui/Tabs";
import { Delayed } from "./Delayed";
import { History } from "./History";
import { JobActions } from "./JobActions";
import { addressOf, JobState, pageOf, readJob } from "./parts";
import { text } from "./text";
import { Versions } from "./Versions";

function Yaml({ job }: { job: Job }) {
  const query = useQuery(job.version, () =>
    reply(api.GET("/apps/{app}/jobs/{name}/yaml", { params: addressOf(job) })),
  );
  return <Loaded query={query}>{({ yaml }) => <Copyable text={yaml} />}</Loaded>;
}

function Tab({ job, tab }: { job: Job; tab: string }) {
  if (tab === "delayed") return <Delayed job={job} />;
  if (tab === "versions") return <Versions job={job} />;
  return tab === "yaml" ? <Yaml job={job} /> : <History job={job} />;
}

/** Once it has been read, the job is followed by its id, through any rename. */
function useJob(app: string, name: string) {
  const last = useRef<Job>();
  async function read(): Promise<Job> {
    const edited = baseOfPageDraft() as Job | undefined;
    const known = last.current ?? edited;
    if (!known) return readJob({ app, name });
    const namesake = await orGone(readJob(known));
    if (namesake?.id === known.id) return namesake;
    const { items } = await reply(api.GET("/jobs", { params: { query: { id: known.id } } }));
    if (items[0]) return readJob(items[0]);
    if (namesake && !edited) return namesake;
    throw new ApiError(text.removed, 404);
  }
  return useQuery([app, name], async () => (last.current = await read()), CALM_MS);
}

export function JobPage(props: { app: string; name: string; tab?: string }) {
  const { app, name, tab = "history" } = props;
  const query = useJob(app, name);
  const job = query.data;
  useEffect(() => {
    if (job && job.name !== name && !hasDraft("page"))
      redirect(pageOf(job, ...route.value.parts.slice(3)));
  }, [job, name]);

  const list = job?.steps ? "workflows" : "jobs";
  const editable = may("editor", app) && !job?.unreadable && !job?.status.workflow;
  const tabs = {
    history: text.history,
    delayed: !job?.resident && text.delayed,
    edit: editable && common.edit,
    versions: text.versions,
    yaml: !job?.unreadable && text.yaml,
  };
  // A draft stays in sight, whatever has become of its job or of its author's role.
  const editing = tab === "edit" && (hasDraft("page") || (job && editable));
  const gone = query.error?.status === 404;
  return (
    <Page
      title={job?.name ?? name}
      trail={[
        [common[list], link([list])],
        [app, link([list], { app })],
      ]}
      badge={job && <JobState of={job} />}
      actions={job && <JobActions job={job} />}
    >
      <Loaded query={editing && !job && gone ? { data: null } : query}>
        {(job) =>
          job && (
            <>
              <Tabs label={name} tabs={tabs} current={tab} hrefOf={(tab) => pageOf(job, tab)} />
              <Unreadable of={job}>
                {may("editor", app) && <RemoveJobButton job={job} />}
              </Unreadable>
              <Warnings of={job.status.warnings} />
              {!editing && <Tab job={job} tab={tab} />}
            </>
          )
        }
      </Loaded>
      {editing && <JobEditor stored={gone ? null : job} />}
    </Page>
  );
}
