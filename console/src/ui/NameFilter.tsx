// A filter that needs a whole name, and offers those that hold what has been typed.
import { useQuery } from "../api/query";
import { link } from "../core/links";
import { route } from "../core/router";
import { common } from "../core/text";
import { filter } from "./Filters";
import { Empty } from "./Notice";

export interface Offer {
  filter: string;
  names: string[];
  /** What has been typed is part of some names, and none of them. */
  partial: boolean;
}

export function useOffer(name: string, read: (part?: string) => Promise<string[]>): Offer {
  const typed = filter(name);
  const { data = [] } = useQuery([typed, filter("app")], () => read(typed));
  const part = typed?.toLowerCase() ?? "";
  const names = [...new Set(data)].filter((other) => other.toLowerCase().includes(part));
  return { filter: name, names, partial: !!typed && names.length > 0 && !names.includes(typed) };
}

export function ChooseName({ of: { filter, names } }: { of: Offer }) {
  const { parts, filters } = route.value;
  return (
    <Empty title={common.chooseName}>
      {names.map((name) => (
        <a href={link(parts, { ...filters, [filter]: name })}>{name}</a>
      ))}
    </Empty>
  );
}
