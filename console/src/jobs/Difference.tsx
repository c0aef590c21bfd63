import { api, reply } from "../api/client";
import { useQuery } from "../api/query";
import type { Job } from "../api/types";
import { CodeView } from "../code/CodeView";
import { type Change, Changes } from "../ui/Changes";
import { Empty } from "../ui/Notice";
import { addressOf } from "./parts";
import { text } from "./text";

const NOT_COMPARED = ["script.changed", "paused", "id"];

/** Only the node can tell which secrets differ. A version that is left out is the current one. */
export function useDifference(
  job: Job | null | undefined,
  query: { from?: number; to?: number; rollback?: boolean },
) {
  const key = JSON.stringify([job?.version, query]);
  const { data, error } = useQuery(key, async () => {
    if (!job) return undefined;
    const params = { ...addressOf(job), query };
    const { fields } = await reply(api.GET("/apps/{app}/jobs/{name}/diff", { params }));
    return { key, changes: fields.filter(({ field }) => !NOT_COMPARED.includes(field)) };
  });
  return { data: data?.key === key ? data.changes : undefined, error };
}

export function Difference({ of, language = "shell" }: { of: Change[]; language?: string }) {
  if (!of.length) return <Empty title={text.noDifference} />;
  const source = of.find(({ field }) => field === "script.source");
  const [before, after = ""] = [source?.before, source?.after].map((side) =>
    typeof side === "string" ? side : undefined,
  );
  return (
    <>
      <Changes of={of.filter((change) => change !== source)} />
      {source && (
        <CodeView label={text.source} language={language} original={before} text={after} />
      )}
    </>
  );
}
