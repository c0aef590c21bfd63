// What has been typed into a form and not saved. It is kept apart from the form, so it outlasts
// whatever takes the form off the screen, such as the end of a session. It stays in memory, since
// it may hold secrets.
import { createContext } from "preact";
import { useContext, useLayoutEffect, useRef, useState } from "preact/hooks";
import { common } from "./text";

/** There is one form on the page at most, and one in a dialog. */
type Place = "page" | "dialog";

const drafts = new Map<Place, unknown>();

export const DraftPlace = createContext<Place>("page");

export const hasDraft = (place: Place): boolean => drafts.has(place);
export const draftAt = (place: Place): unknown => drafts.get(place);

/** That of one place, or all. */
export function discardDrafts(place?: Place): void {
  if (place) drafts.delete(place);
  else drafts.clear();
}

/** Asks, if there is a draft to lose. */
export function mayDiscard(place?: Place): boolean {
  const atStake = place ? drafts.has(place) : drafts.size > 0;
  return !atStake || confirm(common.discardChanges);
}

/** A form's state. While it `isChanged`, it is the draft of its place. */
export function useDraft<State>(initial: () => State, isChanged: (state: State) => boolean) {
  const place = useContext(DraftPlace);
  const [state, setState] = useState(() => (drafts.get(place) as State | undefined) ?? initial());
  const changed = useRef(isChanged);
  changed.current = isChanged;
  useLayoutEffect(() => {
    if (changed.current(state)) drafts.set(place, state);
    else drafts.delete(place);
  }, [place, state]);
  return [state, setState] as const;
}

addEventListener("beforeunload", (event) => {
  if (drafts.size) event.preventDefault();
});
