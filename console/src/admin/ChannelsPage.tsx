import { api, reply } from "../api/client";
import { useChannels } from "../api/lists";
import type { Schemas } from "../api/types";
import { common } from "../core/text";
import { ConflictNotice } from "../form/ConflictNotice";
import { type Draft, without } from "../form/draft";
import { useEdit, useLatest } from "../form/edit";
import { Field } from "../form/Field";
import type { PathOf } from "../form/form";
import { choiceLabels } from "../form/text";
import { Button } from "../ui/Button";
import { ActionDialog } from "../ui/Dialog";
import { Empty, Loaded } from "../ui/Notice";
import { Card, Page } from "../ui/Page";
import { Table } from "../ui/Table";
import { toast } from "../ui/Toast";
import { actionsColumn, AddButton, nameColumn, named } from "./actions";
import { channelLabels, text } from "./text";

type Channel = Schemas["Channel"];

const FIELDS: Record<Channel["type"], PathOf<"ChannelFields">[]> = {
  webhook: ["url", "secret", "body", "headers", "secret_keys"],
  dingtalk: ["url", "secret", "keyword"],
  feishu: ["url", "secret", "keyword"],
  wecom: ["url"],
  slack: ["url"],
  email: ["to", "from", "host", "port", "tls", "username", "password"],
};

const OF_ANY_TYPE = Object.values(FIELDS).flat();

/** The draft keeps the fields of other types, so that a change of mind loses nothing. */
function ofItsType(draft: Draft): Draft {
  const used = FIELDS[(draft.type ?? "webhook") as Channel["type"]];
  return without(
    draft,
    OF_ANY_TYPE.filter((path) => !used.includes(path)),
  );
}

const wholes = (mine: Draft, theirs: Draft) =>
  mine.type === theirs.type ? [] : [["type", ...OF_ANY_TYPE]];

function ChannelDialog({ row }: { row?: Channel }) {
  const form = useEdit("ChannelFields", channelLabels, {
    stored: useLatest(row, ({ name }) => reply(api.GET("/channels/{name}", named(name)))),
    blank: { type: "webhook" },
    close: ofItsType,
  });
  const { name = "", type = "webhook" } = form.fields;
  // Left out, `secret_keys` would be kept.
  const cleared = type === "webhook" && form.base?.secret_keys && { secret_keys: [] };
  const body = { ...cleared, ...form.fields };
  const put = (headers: Record<string, string>) =>
    reply(api.PUT("/channels/{name}", { ...named(name), headers, body }));
  return (
    <ActionDialog
      title={row?.name ?? text.newChannel}
      action={common.save}
      form={form}
      onSubmit={() => form.save(put)}
      done={common.saved}
    >
      <ConflictNotice of={form.conflict} wholes={wholes} />
      <div class="fields">
        <Field form={form} path="name" required disabled={!!form.base} />
        <Field form={form} path="type" required />
        {FIELDS[type].map((path) =>
          path === "url" ? (
            <Field key={path} form={form} path={path} kind="text" required wide />
          ) : (
            <Field
              key={path}
              form={form}
              path={path}
              kind={path === "body" ? "lines" : undefined}
            />
          ),
        )}
        <Field form={form} path="description" wide />
      </div>
    </ActionDialog>
  );
}

async function test(name: string): Promise<void> {
  const { delivered, answer } = await reply(api.POST("/channels/{name}/test", named(name)));
  if (delivered) toast(text.delivered);
  else toast(text.notDelivered(answer), "bad");
}

export function ChannelsPage() {
  const actions = actionsColumn<Channel>({
    other: ({ name }) => <Button label={text.test} look="quiet" onClick={() => test(name)} />,
    edit: (channel) => <ChannelDialog row={channel} />,
    remove: (name) => api.DELETE("/channels/{name}", named(name)),
  });
  return (
    <Page
      title={text.channels}
      actions={<AddButton label={text.newChannel} dialog={<ChannelDialog />} />}
    >
      <Card>
        <Loaded query={useChannels()}>
          {(channels) => (
            <Table
              rows={channels}
              keyOf={({ name }) => name}
              empty={<Empty title={text.noChannels} hint={text.noChannelsHint} />}
              columns={[
                nameColumn,
                { title: text.type, cell: ({ type }) => choiceLabels[type], minor: true },
                {
                  title: common.description,
                  cell: (row) => row.description,
                  look: "fill",
                  minor: true,
                },
                actions,
              ]}
            />
          )}
        </Loaded>
      </Card>
    </Page>
  );
}
