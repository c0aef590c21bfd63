import { api, ApiError, asApiError, reply } from "../api/client";
import { usePages } from "../api/query";
import type { Schemas } from "../api/types";
import { formatTime } from "../core/format";
import { translate } from "../core/language";
import { common } from "../core/text";
import { ConflictNotice } from "../form/ConflictNotice";
import { useEdit, useLatest } from "../form/edit";
import { Field } from "../form/Field";
import { NameField } from "../form/NameField";
import { showSecret } from "../ui/Copyable";
import { ActionDialog } from "../ui/Dialog";
import { Card, Page } from "../ui/Page";
import { Tags } from "../ui/State";
import { PagedTable } from "../ui/Table";
import { Time } from "../ui/Time";
import { actionsColumn, AddButton, nameColumn, named } from "./actions";
import { HeldRoles, rolesColumn, RolesField } from "./Roles";
import { providers, text, userLabels } from "./text";

type User = Schemas["User"];

/** With these, the node refuses a change that would leave nobody to administer. */
const keepingAdmin = (name: string) => ({
  params: { path: { name }, query: { keep_admin: true } },
});

function explainRefusal(error: unknown): never {
  throw asApiError(error).status === 409 ? new ApiError(text.lastAdmin, 409) : error;
}

function UserDialog({ row }: { row?: User }) {
  const form = useEdit("UserRequest", userLabels, {
    stored: useLatest(row, ({ name }) => reply(api.GET("/users/{name}", named(name)))),
    fieldsOf: ({ name, roles }) => ({ name, roles }),
  });
  const name = (form.get("name") as string | undefined) ?? "";
  async function save() {
    const body = { roles: form.fields.roles ?? {}, password: form.fields.password };
    const user = await form.save((headers) =>
      reply(api.PUT("/users/{name}", { ...keepingAdmin(name), headers, body })).catch(
        explainRefusal,
      ),
    );
    if (user.password) showSecret(text.passwordOf(name), text.shownOnce, user.password);
    return user;
  }
  return (
    <ActionDialog
      title={row?.name ?? text.newUser}
      action={common.save}
      form={form}
      onSubmit={save}
      done={common.saved}
    >
      <ConflictNotice of={form.conflict} />
      {!form.base && <NameField form={form} />}
      <RolesField form={form} />
      <Field form={form} path="password" kind="password" hint={form.base && text.keepPassword} />
    </ActionDialog>
  );
}

function Provider({ of: { provider = "local", groups = [], checked } }: { of: User }) {
  return (
    <span title={checked && text.checkedAt(formatTime(checked))}>
      {translate(providers, provider)} <Tags of={groups} />
    </span>
  );
}

/** A provider tells of a person's groups only while they are signed in. */
const rolesOf = (user: User) => (
  <HeldRoles of={user} none={user.provider && !user.groups ? text.fromGroups : undefined} />
);

export function UsersPage() {
  const read = (cursor?: string) => reply(api.GET("/users", { params: { query: { cursor } } }));
  return (
    <Page title={text.users} actions={<AddButton label={text.newUser} dialog={<UserDialog />} />}>
      <Card>
        <PagedTable
          pages={usePages("users", read)}
          keyOf={({ name }) => name}
          columns={[
            nameColumn,
            { ...rolesColumn, cell: rolesOf },
            {
              title: text.signsInBy,
              cell: (user) => <Provider of={user} />,
              look: "wrap",
              minor: true,
            },
            { title: text.created, cell: (user) => <Time of={user.created} />, minor: true },
            actionsColumn<User>({
              edit: (user) => !user.provider && <UserDialog row={user} />,
              remove: (name) =>
                api.DELETE("/users/{name}", keepingAdmin(name)).catch(explainRefusal),
            }),
          ]}
        />
      </Card>
    </Page>
  );
}
