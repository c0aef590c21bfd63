import { api, ApiError, asApiError, reply } from "../api/client";
import { useOperatedApps } from "../api/lists";
import { refresh, useQuery, useSettled } from "../api/query";
import type { Schemas } from "../api/types";
import { inViewerZone, viewerZone } from "../core/format";
import { translate } from "../core/language";
import { common, states } from "../core/text";
import { Field } from "../form/Field";
import { useForm } from "../form/form";
import { ChecksInput } from "../form/inputs";
import { Labelled } from "../form/Labelled";
import { text as runText } from "../runs/text";
import { ActionDialog, InfoDialog, openDialog } from "../ui/Dialog";
import { Notice } from "../ui/Notice";
import { Table } from "../ui/Table";
import { Time } from "../ui/Time";
import { leftOutCauses, retryLabels, text } from "./text";

type Request = Schemas["RetryRunsRequest"];
type Sweep = Schemas["RetriedRuns"];
type Item = Schemas["RetriedRun"];

const STATES = ["failed", "timed-out", "lost", "killed", "missed"];
const SHOWN = 8;

const send = ({ since = "", until, state = "", ...rest }: Partial<Request>) => {
  const body = { ...rest, state, since: inViewerZone(since), until: until && inViewerZone(until) };
  return reply(api.POST("/runs/retry", { body }));
};

/** How many runs are retried, and how many instants backfilled. */
function totalsOf(items: Item[]): [runs: number, instants: number] {
  const sumOf = (action: Item["action"]) =>
    items.reduce((sum, item) => sum + (item.action === action && !item.error ? item.count : 0), 0);
  return [sumOf("retry"), sumOf("backfill")];
}

/** The node does a part of a long period in each reply. */
async function retryAll(request: Request): Promise<Sweep> {
  const all: Sweep = { items: [], left_out: {} };
  let cursor: string | undefined;
  do {
    const part = await send({ ...request, cursor }).catch((error: unknown) => {
      if (!cursor) throw error;
      refresh();
      throw new ApiError(
        `${text.retried(...totalsOf(all.items))} ${text.brokeOff(asApiError(error).message)}`,
      );
    });
    all.items.push(...part.items);
    for (const [cause, count] of Object.entries(part.left_out))
      all.left_out[cause] = (all.left_out[cause] ?? 0) + count;
    cursor = part.next;
  } while (cursor);
  return all;
}

function Items({ of: items }: { of: Item[] }) {
  return (
    <>
      <Table
        rows={items.slice(0, SHOWN)}
        keyOf={({ run }) => run}
        columns={[
          {
            title: common.job,
            cell: ({ job, error }) => (error ? `${job}: ${error}` : job),
            look: "wrap",
          },
          { title: common.state, cell: ({ state }) => translate(states, state), minor: true },
          { title: common.due, cell: ({ due }) => <Time of={due} /> },
        ]}
      />
      {items.length > SHOWN && <p class="muted">{text.andMore(items.length - SHOWN)}</p>}
    </>
  );
}

function Report({ of: { items, left_out, next }, done }: { of: Sweep; done?: boolean }) {
  const refused = items.filter(({ error }) => error);
  return (
    <>
      <Notice tone="info">
        <b>{(done ? text.retried : text.plan)(...totalsOf(items))}</b>
        {next && <p>{text.planIsPart}</p>}
        {Object.entries(left_out).map(([cause, count]) => (
          <p>{text.leftOut(count, translate(leftOutCauses, cause))}</p>
        ))}
      </Notice>
      <Items of={items.filter(({ error }) => !error)} />
      {refused.length > 0 && (
        <Notice tone="warn">
          <b>{text.refused(refused.length)}</b>
          <Items of={refused} />
        </Notice>
      )}
    </>
  );
}

export function RetryPeriodDialog({ app }: { app?: string }) {
  const form = useForm("RetryRunsRequest", retryLabels, { app, since: "now-3h", state: "failed" });
  const apps = useOperatedApps();
  const settled = useSettled(form.draft);
  // The last plan must not stand beside other choices than its own.
  const asked = JSON.stringify(form.draft);
  const plan = useQuery(settled, async () => ({
    asked: JSON.stringify(settled),
    sweep: await send({ ...settled, dry_run: true }),
  }));
  const chosen = form.draft.state?.split(",") ?? [];
  async function retry() {
    const sweep = await retryAll(form.draft);
    openDialog(
      <InfoDialog title={text.retryPeriod}>
        <Report of={sweep} done />
      </InfoDialog>,
    );
  }
  return (
    <ActionDialog title={text.retryPeriod} action={runText.retry} form={form} onSubmit={retry}>
      <p>{text.retryHint}</p>
      <div class="fields">
        <Field form={form} path="app" kind="name" choices={apps} />
        <Field form={form} path="job" />
        <Field form={form} path="since" hint={text.timeHint(viewerZone)} required />
        <Field form={form} path="until" />
        <Labelled
          label={form.labelOf("state").join()}
          hint={chosen.includes("lost") ? text.lostHint : undefined}
          errors={form.errorsAt("state")}
          wide
        >
          {(control) => (
            <ChecksInput
              control={control}
              choices={STATES}
              nameOf={(state) => translate(states, state)}
              value={chosen}
              onChange={(next = []) => form.set("state", next.join() || undefined)}
            />
          )}
        </Labelled>
      </div>
      {plan.error && <Notice tone="warn">{plan.error.message}</Notice>}
      {!plan.error &&
        (plan.data?.asked === asked ? (
          <Report of={plan.data.sweep} />
        ) : (
          <p class="muted">{common.loading}</p>
        ))}
    </ActionDialog>
  );
}
