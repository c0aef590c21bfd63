import { api, ApiError, everyPage, reply } from "../api/client";
import { useQuery } from "../api/query";
import type { Schemas } from "../api/types";
import { common } from "../core/text";
import { ConflictNotice } from "../form/ConflictNotice";
import { useEdit, useLatest } from "../form/edit";
import { NameField } from "../form/NameField";
import { ActionDialog } from "../ui/Dialog";
import { Empty, Loaded } from "../ui/Notice";
import { Card, Page } from "../ui/Page";
import { Table } from "../ui/Table";
import { actionsColumn, AddButton, nameColumn, named } from "./actions";
import { rolesColumn, RolesField } from "./Roles";
import { groupLabels, text } from "./text";

type Group = Schemas["Group"] & { version: string };

/** The node keeps no version of a group, so its roles stand for one. */
const versioned = (group: Schemas["Group"]): Group => ({
  ...group,
  version: JSON.stringify(Object.entries(group.roles).sort()),
});

const readGroups = async () =>
  (await everyPage((query) => api.GET("/groups", { params: { query } }))).map(versioned);

const findGroup = async (name: string) =>
  (await readGroups()).find((group) => group.name === name) ?? null;

function GroupDialog({ row }: { row?: Group }) {
  const form = useEdit("GroupRequest", groupLabels, {
    stored: useLatest(row, ({ name }) => findGroup(name)),
  });
  const { name = "", roles = {} } = form.fields as Partial<Group>;
  async function put() {
    if ((await findGroup(name))?.version !== form.base?.version) throw new ApiError("", 412);
    return versioned(await reply(api.PUT("/groups/{name}", { ...named(name), body: { roles } })));
  }
  return (
    <ActionDialog
      title={row?.name ?? text.newGroup}
      action={common.save}
      form={form}
      onSubmit={() => form.save(put)}
      done={common.saved}
    >
      <ConflictNotice of={form.conflict} />
      {!form.base && <NameField form={form} hint={text.groupNameHint} />}
      <RolesField form={form} />
    </ActionDialog>
  );
}

export function GroupsPage() {
  const actions = actionsColumn<Group>({
    edit: (group) => <GroupDialog row={group} />,
    remove: (name) => api.DELETE("/groups/{name}", named(name)),
  });
  return (
    <Page
      title={text.groups}
      actions={<AddButton label={text.newGroup} dialog={<GroupDialog />} />}
    >
      <Card>
        <Loaded query={useQuery("groups", readGroups)}>
          {(groups) => (
            <Table
              rows={groups}
              keyOf={({ name }) => name}
              empty={<Empty title={text.noGroups} hint={text.noGroupsHint} />}
              columns={[nameColumn, rolesColumn, actions]}
            />
          )}
        </Loaded>
      </Card>
    </Page>
  );
}
