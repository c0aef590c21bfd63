// Controls that keep their value in the URL.
import { useEffect, useRef, useState } from "preact/hooks";
import { namesOf, useApps } from "../api/lists";
import { TYPING_MS } from "../api/query";
import { formatTime } from "../core/format";
import { link } from "../core/links";
import { route, setFilters } from "../core/router";
import { common } from "../core/text";
import { Button } from "./Button";
import { Empty } from "./Notice";

interface Props {
  name: string;
  label: string;
}

export function TextFilter(props: Props & { main?: boolean; choices?: string[] }) {
  const { name, label, main, choices } = props;
  const list = choices && `${name}-choices`;
  const value = route.value.filters[name] ?? "";
  const [typed, setTyped] = useState<string>();
  const timer = useRef<number>();
  useEffect(() => () => clearTimeout(timer.current), []);
  function type(text: string) {
    setTyped(text);
    clearTimeout(timer.current);
    timer.current = window.setTimeout(() => {
      setFilters({ [name]: text });
      setTyped(undefined);
    }, TYPING_MS);
  }
  return (
    <>
      <input
        type="search"
        list={list}
        class={main ? "main-search" : ""}
        aria-label={label}
        placeholder={label}
        value={typed ?? value}
        onInput={(event) => type(event.currentTarget.value)}
      />
      {choices && (
        <datalist id={list}>
          {choices.map((choice) => (
            <option value={choice} />
          ))}
        </datalist>
      )}
    </>
  );
}

export function ChoiceFilter(props: Props & { any: string; choices: [string, string][] }) {
  const value = route.value.filters[props.name] ?? "";
  const listed = !value || props.choices.some(([key]) => key === value);
  return (
    <select
      aria-label={props.label}
      value={value}
      onChange={(event) => setFilters({ [props.name]: event.currentTarget.value })}
    >
      <option value="">{props.any}</option>
      {!listed && <option>{value}</option>}
      {props.choices.map(([key, label]) => (
        <option value={key}>{label}</option>
      ))}
    </select>
  );
}

export function AppFilter() {
  const choices = namesOf(useApps().data).map((name): [string, string] => [name, name]);
  return <ChoiceFilter name="app" label={common.app} any={common.allApps} choices={choices} />;
}

/** Typed in the viewer's zone, and kept in UTC so that a shared link means the same. */
export function TimeFilter({ name, label }: Props) {
  const ms = Date.parse(route.value.filters[name] ?? "");
  return (
    <label class="row muted">
      {label}
      <input
        type="datetime-local"
        max="9999-12-31T23:59"
        value={ms ? formatTime(ms).slice(0, 16).replace(" ", "T") : ""}
        onChange={({ currentTarget: { value } }) =>
          setFilters({ [name]: value && new Date(value).toISOString() })
        }
      />
    </label>
  );
}

export const isFiltered = (): boolean =>
  Object.keys(route.value.filters).some((name) => name !== "kind");

/** What was typed for a filter, as the API wants it. */
export const filter = (name: string): string | undefined =>
  route.value.filters[name]?.trim() || undefined;

export function NoMatches() {
  return (
    <Empty title={common.nothingMatches}>
      <Button
        label={common.clearFilters}
        href={link(route.value.parts, { kind: filter("kind") })}
      />
    </Empty>
  );
}
