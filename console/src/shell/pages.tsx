import type { ComponentType } from "preact";
import { AuditPage } from "../admin/AuditPage";
import { CalendarsPage } from "../admin/CalendarsPage";
import { ChannelsPage } from "../admin/ChannelsPage";
import { ClusterPage } from "../admin/ClusterPage";
import { GroupsPage } from "../admin/GroupsPage";
import { text as admin } from "../admin/text";
import { TokensPage } from "../admin/TokensPage";
import { UsersPage } from "../admin/UsersPage";
import { ALL_APPS, may, mayOnSomeApp } from "../api/access";
import { AppPage } from "../apps/AppPage";
import { AppsPage } from "../apps/AppsPage";
import { hasDraft } from "../core/drafts";
import { link } from "../core/links";
import { route } from "../core/router";
import { common } from "../core/text";
import { NewJobPage } from "../editor/NewJobPage";
import { JobPage } from "../jobs/JobPage";
import { JobsPage } from "../jobs/JobsPage";
import { OnCallPage } from "../on-call/OnCallPage";
import { text as onCall } from "../on-call/text";
import { OverviewPage } from "../overview/OverviewPage";
import { FiringPage, RunPage } from "../runs/RunPage";
import { RunsPage } from "../runs/RunsPage";
import { Button } from "../ui/Button";
import type { IconName } from "../ui/Icon";
import { Page } from "../ui/Page";
import { AccountPage } from "./AccountPage";
import { text } from "./text";

export interface Section {
  /** The first part of its URLs, and its icon. */
  name: IconName;
  label: string;
  Page: ComponentType;
  /** For a URL that goes on. */
  Detail?: ComponentType<{ parts: string[] }>;
  allowed?: () => boolean;
}

const isAdmin = () => may("admin", ALL_APPS);

function JobDetail({ parts: [app = "", name, tab] }: { parts: string[] }) {
  const workflow = route.value.parts[0] === "workflows";
  if (name) return <JobPage app={app} name={name} tab={tab} />;
  if (app !== "new") return <Absent title={text.notFound} />;
  if (!mayOnSomeApp("editor") && !hasDraft("page")) return <Absent title={text.notAllowed} />;
  return <NewJobPage key={route.value.hash} workflow={workflow} />;
}

export const WORK: Section[] = [
  { name: "overview", label: common.overview, Page: OverviewPage },
  { name: "on-call", label: onCall.onCall, Page: OnCallPage },
  { name: "jobs", label: common.jobs, Page: () => <JobsPage kind="job" />, Detail: JobDetail },
  {
    name: "workflows",
    label: common.workflows,
    Page: () => <JobsPage kind="workflow" />,
    Detail: JobDetail,
  },
  {
    name: "runs",
    label: common.runs,
    Page: RunsPage,
    Detail: ({ parts: [id = ""] }) => <RunPage id={id} />,
  },
  {
    name: "apps",
    label: common.apps,
    Page: AppsPage,
    Detail: ({ parts: [name = "", tab] }) => <AppPage name={name} tab={tab} />,
  },
];

export const ADMINISTRATION: Section[] = [
  { name: "channels", label: admin.channels, Page: ChannelsPage },
  { name: "calendars", label: admin.calendars, Page: CalendarsPage },
  { name: "users", label: admin.users, Page: UsersPage, allowed: isAdmin },
  { name: "groups", label: admin.groups, Page: GroupsPage, allowed: isAdmin },
  { name: "tokens", label: admin.tokens, Page: TokensPage, allowed: isAdmin },
  { name: "audit", label: admin.audit, Page: AuditPage, allowed: () => mayOnSomeApp("admin") },
  {
    name: "cluster",
    label: admin.cluster,
    Page: ClusterPage,
    allowed: () => may("viewer", ALL_APPS),
  },
];

export const currentSection = (): string => route.value.parts[0] ?? "overview";

function Absent({ title }: { title: string }) {
  return (
    <Page title={title}>
      <div class="row">
        <Button label={common.overview} href={link([])} />
      </div>
    </Page>
  );
}

export function CurrentPage() {
  const parts = route.value.parts.slice(1);
  if (currentSection() === "firings" && parts[0]) return <FiringPage id={parts[0]} />;
  if (currentSection() === "account") return <AccountPage />;
  const section = [...WORK, ...ADMINISTRATION].find(({ name }) => name === currentSection());
  if (section?.allowed?.() === false) return <Absent title={text.notAllowed} />;
  if (section && !parts.length) return <section.Page />;
  return section?.Detail ? <section.Detail parts={parts} /> : <Absent title={text.notFound} />;
}
