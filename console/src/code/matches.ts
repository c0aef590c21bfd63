// Counts the matches of the search panel's query, a slice at a time, since a log may be huge.
import { getSearchQuery, searchPanelOpen, type SearchQuery } from "@codemirror/search";
import type { EditorState, Extension } from "@codemirror/state";
import { type EditorView, ViewPlugin, type ViewUpdate } from "@codemirror/view";

const SLICE = 100_000;

/** `count` is left out until there is a query, and grows until `done`. */
export interface Search {
  count?: number;
  done?: boolean;
}

function countIn(query: SearchQuery, state: EditorState, from: number, to: number): number {
  const cursor = query.getCursor(state, from, to);
  let count = 0;
  while (!cursor.next().done) count++;
  return count;
}

/** `tell` gets undefined when the panel closes. */
export function countMatches(tell: (search?: Search) => void): Extension {
  return ViewPlugin.define((view: EditorView) => {
    // Only whole lines are counted for good: more may be added to the last.
    let counted = { to: 0, count: 0 };
    let timer: number | undefined;
    function step() {
      const { state } = view;
      const query = getSearchQuery(state);
      if (!query.valid) {
        tell({});
        return;
      }
      const line = state.doc.lineAt(Math.min(counted.to + SLICE, state.doc.length));
      const done = line.number === state.doc.lines;
      const to = done ? line.from : line.to + 1;
      if (to > counted.to)
        counted = { to, count: counted.count + countIn(query, state, counted.to, to - 1) };
      tell({ count: counted.count + (done ? countIn(query, state, to, line.to) : 0), done });
      if (!done) timer = window.setTimeout(step);
    }
    function update({ state, startState, changes, docChanged }: ViewUpdate) {
      const open = searchPanelOpen(state);
      const asked = !getSearchQuery(state).eq(getSearchQuery(startState));
      if (asked || (counted.to && changes.touchesRange(0, counted.to - 1)))
        counted = { to: 0, count: 0 };
      if (!asked && !docChanged && open === searchPanelOpen(startState)) return;
      clearTimeout(timer);
      if (open) timer = window.setTimeout(step);
      else tell(undefined);
    }
    return { update, destroy: () => clearTimeout(timer) };
  });
}
