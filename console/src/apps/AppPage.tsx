import { may } from "../api/access";
import { api, reply } from "../api/client";
import { CALM_MS, useQuery } from "../api/query";
import type { App } from "../api/types";
import { hasDraft } from "../core/drafts";
import { appLink, link, runsLink } from "../core/links";
import { common } from "../core/text";
import { Button } from "../ui/Button";
import { Loaded, Unreadable, Warnings } from "../ui/Notice";
import { Page } from "../ui/Page";
import { Tabs } from "../ui/Tabs";
import { ExecutorCount } from "./AppsPage";
import { Connect } from "./Connect";
import { Executors } from "./Executors";
import { Secrets } from "./Secrets";
import { RemoveAppButton, Settings } from "./Settings";
import { text } from "./text";

function Tab({ app, tab }: { app: App; tab: string }) {
  if (tab === "secrets") return <Secrets app={app.name} />;
  return tab === "connect" ? <Connect app={app} /> : <Executors app={app.name} />;
}

export function AppPage({ name, tab = "executors" }: { name: string; tab?: string }) {
  const read = () => reply(api.GET("/apps/{app}", { params: { path: { app: name } } }));
  const query = useQuery(name, read, CALM_MS);
  const editable = may("admin", name) && !query.data?.unreadable;
  // A draft stays in sight, whatever has become of its app or of its author's role.
  const editing = tab === "settings" && (hasDraft("page") || (query.data && editable));
  const gone = query.error?.status === 404;
  const tabs = {
    executors: common.executors,
    connect: text.connect,
    secrets: text.secrets,
    settings: editable && text.settings,
  };
  const actions = (
    <>
      <Button label={common.jobs} icon="jobs" href={link(["jobs"], { app: name })} />
      <Button label={common.runs} icon="runs" href={runsLink({ app: name })} />
    </>
  );
  return (
    <Page
      title={name}
      trail={[[common.apps, link(["apps"])]]}
      badge={query.data && <ExecutorCount of={query.data} />}
      actions={actions}
    >
      <Loaded query={query}>
        {(app) => (
          <>
            <Tabs label={name} tabs={tabs} current={tab} hrefOf={(tab) => appLink(name, tab)} />
            <Unreadable of={app}>
              <RemoveAppButton app={name} />
            </Unreadable>
            <Warnings
              of={[
                ...app.status.warnings,
                ...(app.status.stale ? [text.stale(app.status.stale)] : []),
              ]}
            />
            {!editing && <Tab app={app} tab={tab} />}
          </>
        )}
      </Loaded>
      {editing && <Settings name={name} stored={gone ? null : query.data} />}
    </Page>
  );
}
