import { named } from "../admin/actions";
import { HeldRoles } from "../admin/Roles";
import { text as admin, providers } from "../admin/text";
import { api, caller, nodeUrl, reply } from "../api/client";
import { CALM_MS, useQuery } from "../api/query";
import type { Schemas } from "../api/types";
import { translate } from "../core/language";
import { common } from "../core/text";
import { Button } from "../ui/Button";
import { Copyable } from "../ui/Copyable";
import { ActionDialog, openDialog } from "../ui/Dialog";
import { Empty, Loaded } from "../ui/Notice";
import { Card, Facts, Page } from "../ui/Page";
import { type Column, Table } from "../ui/Table";
import { Time } from "../ui/Time";
import { text } from "./text";

type Token = Schemas["PersonalToken"];

function RevokeButton({ of: { name, label } }: { of: Token }) {
  const revoke = () => api.DELETE("/session/tokens/{name}", named(name));
  const dialog = (
    <ActionDialog
      title={text.revokeTitle(label ?? name)}
      action={text.revoke}
      danger
      onSubmit={revoke}
    >
      <p>{text.revokeHint}</p>
    </ActionDialog>
  );
  return <Button label={text.revoke} look="quiet" onClick={() => openDialog(dialog)} />;
}

const COLUMNS: Column<Token>[] = [
  { title: common.name, cell: ({ name }) => <code>{name}</code>, minor: true },
  { title: text.usedOn, cell: ({ label }) => label, look: "fill" },
  { title: admin.created, cell: ({ created }) => <Time of={created} />, minor: true },
  { title: admin.expires, cell: ({ expires }) => <Time of={expires} /> },
  { title: common.actions, cell: (token) => <RevokeButton of={token} />, look: "actions" },
];

export function AccountPage() {
  const { name, provider = "local", roles = {} } = caller.value ?? {};
  const tokens = useQuery("tokens", () => reply(api.GET("/session/tokens")), CALM_MS);
  return (
    <Page title={text.account}>
      <Card padded>
        <Facts
          of={[
            [text.user, name],
            [admin.signsInBy, translate(providers, provider)],
            [admin.roles, <HeldRoles of={{ roles }} />],
          ]}
        />
      </Card>
      <Card title={text.personalTokens}>
        <div class="padded stack">
          <p class="muted">{text.personalTokensHint}</p>
          <Copyable text={`export BELFRY_SERVER=${nodeUrl}\nbelfry login`} />
        </div>
        <Loaded query={tokens}>
          {({ items }) => (
            <Table
              rows={items}
              keyOf={({ name }) => name}
              columns={COLUMNS}
              empty={<Empty title={text.noPersonalTokens} />}
            />
          )}
        </Loaded>
      </Card>
    </Page>
  );
}
