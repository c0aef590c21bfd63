import { ALL_APPS, may } from "../api/access";
import { OPEN, type Schemas } from "../api/types";
import { formatCount, formatTime } from "../core/format";
import { translate } from "../core/language";
import { allJobsLink, link } from "../core/links";
import { common, states } from "../core/text";
import { filter } from "../ui/Filters";
import { Notice, Warnings } from "../ui/Notice";
import { Card, Facts } from "../ui/Page";
import { countWords, problemKinds, text } from "./text";

function Problem({ of: { kind, text } }: { of: Schemas["StatusProblem"] }) {
  const cluster = may("viewer", ALL_APPS) ? link(["cluster"]) : undefined;
  const places = {
    node: cluster,
    cluster,
    executors: link(["apps"]),
    channel: link(["channels"]),
    jobs: allJobsLink(filter("app"), "failing"),
  };
  return (
    <p>
      <a class="name" href={places[kind]}>
        {problemKinds[kind]}
      </a>{" "}
      · {text}
    </p>
  );
}

function inWords(
  counts: Record<string, number>,
  wanted: (key: string) => boolean = () => true,
): string {
  const parts = Object.entries(counts)
    .filter(([key, count]) => count > 0 && wanted(key))
    .map(([key, count]) =>
      text.count(formatCount(count), translate({ ...states, ...countWords }, key)),
    );
  return parts.join(" · ") || text.none;
}

const isOpen = (state: string) => OPEN.some((open) => open === state);

export function Status({ of: status }: { of: Schemas["Status"] }) {
  const { ok, problems, nodes, runs } = status;
  return (
    <Card padded>
      <Notice tone={ok ? "good" : "bad"}>
        <b>{ok ? text.allWell : text.problems(problems.length)}</b>
        {problems.map((problem) => (
          <Problem of={problem} />
        ))}
      </Notice>
      <Warnings of={status.warnings} />
      <Facts
        of={[
          [text.nodes, nodes && inWords(nodes)],
          [common.executors, inWords(status.executors)],
          [common.jobs, inWords(status.jobs)],
          [text.openRuns, inWords(runs, isOpen)],
          [
            text.endedSince(formatTime(status.runs_since).slice(11, 16)),
            inWords(runs, (state) => !isOpen(state)),
          ],
        ]}
      />
    </Card>
  );
}
