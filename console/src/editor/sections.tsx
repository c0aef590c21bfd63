import { may } from "../api/access";
import { namesOf, useApps } from "../api/lists";
import type { JobFields } from "../api/types";
import { ChannelsField } from "../form/ChannelsField";
import { Field, Fields } from "../form/Field";
import { Fold } from "../form/Fold";
import { Card } from "../ui/Page";
import { applying, defaultScope, inUse, isResident, type JobForm, type JobPath } from "./modes";
import { text } from "./text";

export function FoldedFields(props: { title: string; form: JobForm; paths: JobPath[] }) {
  return (
    <Fold title={props.title} inUse={inUse(props.form, props.paths)}>
      <Fields form={props.form} paths={props.paths} />
    </Fold>
  );
}

export function Basics({ form, isNew }: { form: JobForm; isNew: boolean }) {
  const apps = namesOf(useApps().data).filter((name) => may("editor", name));
  const notes: JobPath[] = ["description", "owner", "tags"];
  return (
    <Card title={text.basics} padded>
      <div class="fields">
        <Field form={form} path="app" kind="name" choices={apps} required disabled={!isNew} />
        <Field form={form} path="name" required />
        {isNew && <Field form={form} path="paused" wide />}
      </div>
      <Fold title={text.notes} inUse={inUse(form, notes)}>
        <Fields form={form} paths={notes} />
        <Field form={form} path="id" disabled={!isNew} />
      </Fold>
    </Card>
  );
}

export function Policies(props: { form: JobForm; workflow: boolean; fields: JobFields }) {
  const { form, workflow, fields } = props;
  const onExecutor = !fields.http;
  const ofRuns = (...paths: JobPath[]) => (workflow ? [] : paths);
  const resident = isResident(form);
  const usual = applying(form, ["timeout", ...ofRuns("retries"), "overlap", "then"]);
  const rare = applying(form, [
    ...ofRuns("retry_delay", "retry_backoff", "start_within"),
    "queue_limit",
    "misfire",
    "misfire_after",
    ...(onExecutor ? ofRuns("when_cut_off") : []),
  ]);
  return (
    <Card title={text.policies} padded>
      <div class="fields">
        <Fields form={form} paths={resident ? rare : usual} />
      </div>
      {!resident && (
        <Fold title={text.morePolicies} inUse={inUse(form, [...rare, "overlap_scope"])}>
          <Fields form={form} paths={rare} />
          {!workflow && (
            <Field form={form} path="overlap_scope" placeholder={defaultScope(fields)} />
          )}
        </Fold>
      )}
    </Card>
  );
}

export function Alerts({ form }: { form: JobForm }) {
  const spans = applying(form, ["warn_after", "expect_success_within", "remind_every"]);
  return (
    <Card title={text.alerts} padded>
      <ChannelsField form={form} job />
      <Field form={form} path="metrics" />
      <Fold title={text.moreAlerts} inUse={inUse(form, ["alert_on", ...spans])}>
        <Field form={form} path="alert_on" kind="subset" />
        <Fields form={form} paths={spans} />
      </Fold>
    </Card>
  );
}
