import { api, reply } from "../api/client";
import { namesOf, useCalendars, useInfo } from "../api/lists";
import { useQuery, useSettled } from "../api/query";
import type { Job, JobFields, Schemas } from "../api/types";
import { locale } from "../core/language";
import { Field, Fields } from "../form/Field";
import { Fold } from "../form/Fold";
import { fullName } from "../jobs/parts";
import { scheduleInWords } from "../jobs/schedule";
import { Notice, Warnings } from "../ui/Notice";
import { Card } from "../ui/Page";
import { Segments } from "../ui/Tabs";
import { CronBuilder } from "./CronBuilder";
import { Hook } from "./Hook";
import { inUse, type JobPath, type SectionProps } from "./modes";
import { schedules, text } from "./text";

const LIMITS: JobPath[] = ["starts", "ends", "initial_delay", "jitter"];
const ON_CALENDAR: JobPath[] = ["calendar_roll", "open_day"];
const PREVIEWED = [
  ...["cron", "cron_dialect", "every", "at", "zone", "starts", "ends", "initial_delay"],
  ...["calendar", "calendar_roll", "open_day"],
] as (keyof JobFields)[];
const weekday = new Intl.DateTimeFormat(locale, { weekday: "short", timeZone: "UTC" });

/** The node gives it on the clocks of the job's zone, and it is shown so. */
function Instant({ of }: { of: string }) {
  const day = of.slice(0, 10);
  return (
    <li>
      <time dateTime={of}>
        {day} {of.slice(11, 19)} <span class="muted">{weekday.format(new Date(day))}</span>
      </time>
    </li>
  );
}

/** `base` gives the zone when the form has none, and the rhythm of an unchanged rate. */
function Preview({ job, base }: { job: JobFields; base?: Job }) {
  const previewed = Object.fromEntries(PREVIEWED.map((field) => [field, job[field]]));
  const body: Schemas["PreviewRequest"] = useSettled({
    ...previewed,
    job: base && fullName(base),
    count: 5,
  });
  const { data, error } = useQuery(body, async () =>
    (body.cron ?? body.every ?? body.at) ? reply(api.POST("/schedule/preview", { body })) : null,
  );
  if (error) return <Notice tone="warn">{error.message}</Notice>;
  if (!data && !job.fixed_delay) return null;
  return (
    <>
      <Notice tone="info">
        <b>{scheduleInWords(job)}</b>
        {data && (
          <p class="muted">{data.instants.length ? text.nextInstants(data.zone) : text.never}</p>
        )}
        <ol class="instants">
          {data?.instants.map((instant) => (
            <Instant of={instant} />
          ))}
        </ol>
      </Notice>
      <Warnings of={data?.warnings} />
    </>
  );
}

export function When(props: SectionProps & { fields: JobFields; base?: Job }) {
  const { form, modes, setModes, fields, base } = props;
  const calendars = namesOf(useCalendars().data);
  const nodeZone = useInfo().data?.zone;
  const { schedule } = modes;
  const kinds = (
    <Segments
      label={text.when}
      choices={{ ...schedules, resident: !fields.steps && schedules.resident }}
      value={schedule}
      onChange={(schedule) => setModes({ schedule })}
    />
  );
  const zone = <Field form={form} path="zone" placeholder={base?.zone ?? nodeZone} />;
  if (schedule === "resident")
    return (
      <Card title={text.when} actions={kinds} padded>
        <p data-path="resident">{text.residentHint}</p>
        <div class="fields">{zone}</div>
      </Card>
    );
  return (
    <Card title={text.when} actions={kinds} padded>
      <div class="fields">
        {schedule !== "none" && <Field key={schedule} form={form} path={schedule} required />}
        {schedule === "cron" && <Field form={form} path="cron_dialect" />}
        {zone}
      </div>
      {schedule !== "none" && !form.errorsAt(schedule).length && (
        <Preview job={fields} base={base} />
      )}
      {schedule === "cron" && (
        <CronBuilder
          cron={fields.cron}
          dialect={fields.cron_dialect}
          onChange={(cron) => form.set("cron", cron)}
        />
      )}
      <Fold title={text.limits} inUse={inUse(form, [...LIMITS, "calendar", ...ON_CALENDAR])}>
        <Fields form={form} paths={LIMITS} />
        <Field form={form} path="calendar" kind="name" choices={calendars} />
        <Fields form={form} paths={ON_CALENDAR} />
      </Fold>
      <Hook form={form} modes={modes} setModes={setModes} />
    </Card>
  );
}
