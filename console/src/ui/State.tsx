import type { RunState } from "../api/types";
import { common, states } from "../core/text";

const STRIP_LENGTH = 10;

/** A word with a dot in the colour of `tone`. */
export function Badge({ tone, label }: { tone: RunState; label: string }) {
  return (
    <span class="badge" data-state={tone}>
      {label}
    </span>
  );
}

export const State = ({ of }: { of: RunState }) => <Badge tone={of} label={states[of]} />;

export const UnreadableBadge = ({ of: { unreadable } }: { of: { unreadable?: string } }) =>
  unreadable ? (
    <span title={unreadable}>
      {" "}
      <Badge tone="failed" label={common.unreadable} />
    </span>
  ) : null;

/** `recent` is newest first, and is drawn with the newest on the right. */
export function Strip({ recent }: { recent: RunState[] }) {
  const slots = Array.from({ length: STRIP_LENGTH }, (_, i) => recent[STRIP_LENGTH - 1 - i]);
  const label = slots.flatMap((state) => (state ? states[state] : [])).join(", ");
  return (
    <span class="strip" role="img" aria-label={label || "–"}>
      {slots.map((state) => (
        <i data-state={state} title={state && states[state]} />
      ))}
    </span>
  );
}

export function Tags({ of }: { of: string[] }) {
  return (
    <span class="tags">
      {of.map((tag) => (
        <span class="tag">{tag}</span>
      ))}
    </span>
  );
}
