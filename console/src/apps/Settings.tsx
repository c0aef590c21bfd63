import { ALL_APPS, may } from "../api/access";
import { api, reply } from "../api/client";
import { shapes } from "../api/generated/shapes";
import type { App } from "../api/types";
import { discardDrafts } from "../core/drafts";
import { link } from "../core/links";
import { go } from "../core/router";
import { common } from "../core/text";
import { ChannelsField } from "../form/ChannelsField";
import { ConflictNotice } from "../form/ConflictNotice";
import { without } from "../form/draft";
import { useEdit } from "../form/edit";
import { Field, Fields } from "../form/Field";
import { Fold } from "../form/Fold";
import { editable, type Form, type PathOf } from "../form/form";
import { FormFrame } from "../form/FormFrame";
import { Button } from "../ui/Button";
import { confirmRemoval } from "../ui/Dialog";
import { Card } from "../ui/Page";
import { toastDone } from "../ui/Toast";
import { appLabels, text } from "./text";

const PATHS = Object.keys(shapes.AppFields) as PathOf<"AppFields">[];
const REGISTRIES = ["Nacos", "Consul", "ZooKeeper", "Kubernetes"];

function Registry({ form, name }: { form: Form<"AppFields">; name: string }) {
  const paths = PATHS.filter((path) => path.startsWith(`discovery.${name.toLowerCase()}.`));
  return (
    <Fold title={`${text.discovery} · ${name}`} inUse={paths.some(form.get)}>
      {paths.map((path) => (
        <Field form={form} path={path} kind={path.endsWith(".url") ? "text" : undefined} />
      ))}
    </Fold>
  );
}

export function RemoveAppButton({ app }: { app: string }) {
  async function remove() {
    await api.DELETE("/apps/{app}", { params: { path: { app } } });
    discardDrafts();
    go(link(["apps"]));
  }
  if (!may("admin", ALL_APPS)) return null;
  return <Button label={common.remove} look="danger" onClick={() => confirmRemoval(app, remove)} />;
}

export function Settings({ name, stored }: { name: string; stored?: App | null }) {
  const form = useEdit("AppFields", appLabels, {
    stored,
    fieldsOf: (app) => without(editable(app), ["token"]),
  });
  const ofAll = may("admin", ALL_APPS);
  async function save() {
    const request = { params: { path: { app: name } }, body: form.fields };
    const app = await form.save((headers) =>
      reply(api.PUT("/apps/{app}", { ...request, headers })),
    );
    toastDone(common.saved, app.status.warnings);
  }
  const buttons = (
    <>
      {stored && <RemoveAppButton app={name} />}
      <Button label={common.save} look="primary" submit />
    </>
  );
  return (
    <div class="editor">
      <FormFrame form={form} onSubmit={save} buttons={buttons}>
        <ConflictNotice of={form.conflict} />
        <Card padded>
          <div class="fields">
            <Field form={form} path="title" />
            {ofAll && <Field form={form} path="auth" />}
            <Fields form={form} paths={["exclusive", "lost_after"]} />
            <ChannelsField form={form} />
            {ofAll && <Field form={form} path="addresses" wide />}
            <Field form={form} path="expect_executors" wide />
          </div>
          {ofAll && REGISTRIES.map((name) => <Registry form={form} name={name} />)}
        </Card>
      </FormFrame>
    </div>
  );
}
