import { api, reply } from "../api/client";
import { usePages } from "../api/query";
import type { Schemas } from "../api/types";
import { inViewerZone, viewerZone } from "../core/format";
import { common } from "../core/text";
import { Field } from "../form/Field";
import { useForm } from "../form/form";
import { showSecret } from "../ui/Copyable";
import { ActionDialog } from "../ui/Dialog";
import { Empty } from "../ui/Notice";
import { Card, Page } from "../ui/Page";
import { Badge } from "../ui/State";
import { PagedTable } from "../ui/Table";
import { Segments } from "../ui/Tabs";
import { Time } from "../ui/Time";
import { actionsColumn, AddButton, named } from "./actions";
import { rolesColumn, RolesField } from "./Roles";
import { text, tokenLabels } from "./text";

function TokenDialog() {
  const form = useForm("TokenRequest", tokenLabels);
  const triggerOnly = !!form.get("triggerOnly");
  async function create() {
    const { name, roles = {}, jobs, expires } = form.draft;
    const rights = triggerOnly ? { jobs } : { roles };
    const body = { name, ...rights, expires: expires && inViewerZone(expires) };
    const { token = "" } = await reply(api.POST("/tokens", { body }));
    showSecret(name, text.shownOnce, token);
  }
  return (
    <ActionDialog title={text.newToken} action={common.save} form={form} onSubmit={create}>
      <Field form={form} path="name" required />
      <div class="row">
        <Segments
          label={text.tokenKind}
          choices={{ roles: text.withRoles, trigger: text.triggerOnly }}
          value={triggerOnly ? "trigger" : "roles"}
          onChange={(kind) => form.set("triggerOnly", kind === "trigger" || undefined)}
        />
      </div>
      {triggerOnly ? <Field form={form} path="jobs" required /> : <RolesField form={form} />}
      <Field form={form} path="expires" placeholder="+90d" hint={text.expiresHint(viewerZone)} />
    </ActionDialog>
  );
}

function TokenName({ of: { name, expired } }: { of: Schemas["Token"] }) {
  return (
    <>
      <span class="name">{name}</span> {expired && <Badge tone="failed" label={text.expired} />}
    </>
  );
}

export function TokensPage() {
  const read = (cursor?: string) => reply(api.GET("/tokens", { params: { query: { cursor } } }));
  return (
    <Page
      title={text.tokens}
      actions={<AddButton label={text.newToken} dialog={<TokenDialog />} />}
    >
      <Card>
        <PagedTable
          pages={usePages("tokens", read)}
          keyOf={({ name }) => name}
          empty={<Empty title={text.noTokens} hint={text.noTokensHint} />}
          columns={[
            { title: common.name, cell: (token) => <TokenName of={token} /> },
            rolesColumn,
            { title: text.by, cell: (token) => token.by, minor: true },
            { title: text.created, cell: (token) => <Time of={token.created} />, minor: true },
            { title: text.expires, cell: (token) => <Time of={token.expires} />, minor: true },
            actionsColumn({ remove: (name) => api.DELETE("/tokens/{name}", named(name)) }),
          ]}
        />
      </Card>
    </Page>
  );
}
