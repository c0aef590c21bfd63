import { api, reply } from "../api/client";
import { namesOf } from "../api/lists";
import { ENDED, OPEN, WENT_WRONG } from "../api/types";
import { common, states } from "../core/text";
import { fullName } from "../jobs/parts";
import {
  AppFilter,
  ChoiceFilter,
  filter,
  isFiltered,
  NoMatches,
  TextFilter,
  TimeFilter,
} from "../ui/Filters";
import { ChooseName, useOffer } from "../ui/NameFilter";
import { Empty } from "../ui/Notice";
import { Card, Page } from "../ui/Page";
import { RunTable, useRuns } from "./RunTable";
import { text } from "./text";

const FILTERS = ["app", "job", "state", "executor", "since", "until", "ended_since", "ended_until"];
const OFFERED = 20;

const STATES: [string, string][] = [
  [WENT_WRONG.join(), text.wentWrong],
  [OPEN.join(), text.open],
  [ENDED.join(), text.endedUnskipped],
  ...Object.entries(states),
];

async function jobsWith(q?: string): Promise<string[]> {
  const query = { q, app: filter("app"), limit: OFFERED };
  return (await reply(api.GET("/jobs", { params: { query } }))).items.map(fullName);
}

async function executorsWith(q?: string): Promise<string[]> {
  const query = { q, app: filter("app"), limit: OFFERED };
  return namesOf((await reply(api.GET("/executors", { params: { query } }))).items);
}

export function RunsPage() {
  const pages = useRuns(Object.fromEntries(FILTERS.map((name) => [name, filter(name)])));
  const jobs = useOffer("job", jobsWith);
  const executors = useOffer("executor", executorsWith);
  const unsure = !pages.data?.items.length && [jobs, executors].find(({ partial }) => partial);
  const empty = isFiltered() ? <NoMatches /> : <Empty title={text.noRuns} hint={text.noRunsHint} />;
  return (
    <Page title={common.runs}>
      <div class="filters row">
        <TextFilter name="job" label={text.jobFilter} choices={jobs.names} main />
        <AppFilter />
        <ChoiceFilter name="state" label={common.state} any={common.anyState} choices={STATES} />
        <TextFilter name="executor" label={common.executor} choices={executors.names} />
        <TimeFilter name="since" label={common.since} />
        <TimeFilter name="until" label={common.until} />
        {(filter("ended_since") ?? filter("ended_until")) && (
          <>
            <TimeFilter name="ended_since" label={text.endedSince} />
            <TimeFilter name="ended_until" label={text.endedUntil} />
          </>
        )}
      </div>
      <Card>{unsure ? <ChooseName of={unsure} /> : <RunTable pages={pages} empty={empty} />}</Card>
    </Page>
  );
}
