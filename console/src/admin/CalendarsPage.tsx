import { api, reply } from "../api/client";
import { useCalendars } from "../api/lists";
import { listOf, type Schemas } from "../api/types";
import { translate } from "../core/language";
import { common } from "../core/text";
import { ConflictNotice } from "../form/ConflictNotice";
import { useEdit, useLatest } from "../form/edit";
import { Field } from "../form/Field";
import { choiceLabels, WEEKDAYS } from "../form/text";
import { ActionDialog } from "../ui/Dialog";
import { Empty, Loaded, Warnings } from "../ui/Notice";
import { Card, Page } from "../ui/Page";
import { type Column, Table } from "../ui/Table";
import { actionsColumn, AddButton, nameColumn, named } from "./actions";
import { calendarLabels, text } from "./text";

type Calendar = Schemas["Calendar"];

function CalendarDialog({ row }: { row?: Calendar }) {
  const form = useEdit("CalendarFields", calendarLabels, {
    stored: useLatest(row, ({ name }) => reply(api.GET("/calendars/{name}", named(name)))),
  });
  const request = { ...named(form.fields.name ?? ""), body: form.fields };
  const put = (headers: Record<string, string>) =>
    reply(api.PUT("/calendars/{name}", { ...request, headers }));
  return (
    <ActionDialog
      title={row?.name ?? text.newCalendar}
      action={common.save}
      form={form}
      onSubmit={async () => (await form.save(put)).status}
      done={common.saved}
    >
      <ConflictNotice of={form.conflict} />
      <Field form={form} path="name" required disabled={!!form.base} />
      <Field form={form} path="weekdays" kind="subset" choices={WEEKDAYS} />
      <Field form={form} path="exclude" />
      <Field form={form} path="include" />
      <Field form={form} path="description" />
    </ActionDialog>
  );
}

const openDays = ({ weekdays }: Calendar) =>
  weekdays
    ? listOf(weekdays)
        .map((day) => translate(choiceLabels, day))
        .join(" ")
    : text.everyDay;

const dateCount = (field: "exclude" | "include"): Column<Calendar> => ({
  title: calendarLabels[field][0],
  cell: (calendar) => listOf(calendar[field]).length,
  look: "number",
  minor: true,
});

export function CalendarsPage() {
  const query = useCalendars();
  const actions = actionsColumn<Calendar>({
    edit: (calendar) => <CalendarDialog row={calendar} />,
    remove: (name) => api.DELETE("/calendars/{name}", named(name)),
  });
  return (
    <Page
      title={text.calendars}
      actions={<AddButton label={text.newCalendar} dialog={<CalendarDialog />} />}
    >
      <Warnings of={query.data?.flatMap(({ status }) => status.warnings)} />
      <Card>
        <Loaded query={query}>
          {(calendars) => (
            <Table
              rows={calendars}
              keyOf={({ name }) => name}
              empty={<Empty title={text.noCalendars} hint={text.noCalendarsHint} />}
              columns={[
                nameColumn,
                { title: calendarLabels.weekdays[0], cell: openDays, minor: true },
                dateCount("exclude"),
                dateCount("include"),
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
