import type { ComponentChildren } from "preact";
import type { Query } from "../api/query";
import { common } from "../core/text";

type Tone = "info" | "good" | "warn" | "bad";

export function Notice({ tone, children }: { tone: Tone; children: ComponentChildren }) {
  return (
    <div class={`notice ${tone}`} role={tone === "bad" ? "alert" : undefined}>
      {children}
    </div>
  );
}

export function Warnings({ of = [] }: { of?: string[] }) {
  if (!of.length) return null;
  return (
    <Notice tone="warn">
      {of.map((warning) => (
        <p>{warning}</p>
      ))}
    </Notice>
  );
}

/** For a definition that a newer release stored, or that is damaged. */
export function Unreadable(props: { of: { unreadable?: string }; children?: ComponentChildren }) {
  if (!props.of.unreadable) return null;
  return (
    <Notice tone="bad">
      <p>{common.unreadableBecause(props.of.unreadable)}</p>
      <div class="row">{props.children}</div>
    </Notice>
  );
}

/** In place of a list with nothing in it: what that means, and what to do next. */
export function Empty(props: { title: string; hint?: string; children?: ComponentChildren }) {
  return (
    <div class="empty">
      <strong>{props.title}</strong>
      {props.hint && <p>{props.hint}</p>}
      {props.children}
    </div>
  );
}

export function Loaded<Data>(props: {
  query: Query<Data>;
  children: (data: Data) => ComponentChildren;
}) {
  const { data, error } = props.query;
  const refusal = error?.status ? error : undefined; // The frame tells of a node that is away.
  return (
    <>
      {refusal && <Notice tone="bad">{refusal.message}</Notice>}
      {data === undefined
        ? !refusal && <p class="loading">{common.loading}</p>
        : props.children(data)}
    </>
  );
}
