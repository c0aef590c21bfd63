import { may } from "../api/access";
import { api, reply } from "../api/client";
import { CALM_MS, usePages } from "../api/query";
import type { Schemas } from "../api/types";
import { common } from "../core/text";
import { orGone } from "../form/edit";
import { Field } from "../form/Field";
import { useForm } from "../form/form";
import { NameField, nameTaken } from "../form/NameField";
import { addressOf, JobNames } from "../jobs/parts";
import { Button } from "../ui/Button";
import { ActionDialog, confirmRemoval, openDialog } from "../ui/Dialog";
import { Empty } from "../ui/Notice";
import { Card } from "../ui/Page";
import { type Column, PagedTable } from "../ui/Table";
import { Time } from "../ui/Time";
import { secretLabels, text } from "./text";

type Secret = Schemas["Secret"];

const PATH = "/apps/{app}/secrets/{name}";

/** One line loses its end, which a paste often brings. Several stay whole, as a key file must. */
const withoutLineEnd = (value: string) => value.replace(/^([^\r\n]*)\r?\n$/, "$1");

function SecretDialog({ app, replaced }: { app: string; replaced?: string }) {
  const form = useForm("SecretRequest", secretLabels);
  async function save() {
    const params = addressOf({ app, name: replaced ?? (form.get("name") as string) });
    // A value that is replaced by mistake cannot be brought back.
    if (!replaced && (await orGone(api.GET(PATH, { params })))) throw nameTaken();
    return reply(api.PUT(PATH, { params, body: { value: withoutLineEnd(form.draft.value) } }));
  }
  return (
    <ActionDialog
      title={replaced ? text.replaceTitle(replaced) : text.newSecret}
      action={common.save}
      form={form}
      onSubmit={save}
      done={common.saved}
    >
      {replaced ? <p>{text.replaceHint}</p> : <NameField form={form} />}
      <Field form={form} path="value" required />
    </ActionDialog>
  );
}

function Users({ of: { app, used_by, used_by_more } }: { of: Secret }) {
  if (!used_by.length) return <span class="muted">{text.unused}</span>;
  return (
    <>
      <JobNames of={used_by} app={app} />
      {used_by_more && text.andMore}
    </>
  );
}

const COLUMNS: Column<Secret>[] = [
  { title: common.name, cell: ({ name }) => <span class="name">{name}</span> },
  { title: text.usedBy, cell: (secret) => <Users of={secret} />, look: "wrap" },
  { title: text.lastSet, cell: ({ changed }) => <Time of={changed} />, minor: true },
  { title: text.setBy, cell: ({ changed_by }) => changed_by, minor: true },
];

function Actions({ of: secret }: { of: Secret }) {
  const { app, name } = secret;
  const remove = () => api.DELETE(PATH, { params: addressOf(secret) });
  return (
    <>
      <Button
        label={text.replace}
        look="quiet"
        onClick={() => openDialog(<SecretDialog app={app} replaced={name} />)}
      />
      <Button label={common.remove} look="quiet" onClick={() => confirmRemoval(name, remove)} />
    </>
  );
}

export function Secrets({ app }: { app: string }) {
  const read = (cursor?: string) =>
    reply(api.GET("/secrets", { params: { query: { app, cursor } } }));
  const editor = may("editor", app);
  const add = editor && (
    <Button
      label={text.newSecret}
      icon="plus"
      look="primary"
      onClick={() => openDialog(<SecretDialog app={app} />)}
    />
  );
  return (
    <Card title={text.secrets} actions={add}>
      <p class="padded muted">{text.secretsHint}</p>
      <PagedTable
        pages={usePages(app, read, CALM_MS)}
        keyOf={({ name }) => name}
        columns={[
          ...COLUMNS,
          editor && {
            title: common.actions,
            cell: (secret) => <Actions of={secret} />,
            look: "actions",
          },
        ]}
        empty={<Empty title={text.noSecrets} />}
      />
    </Card>
  );
}
