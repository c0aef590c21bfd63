// Places are in the URL's fragment, so the node serves one page, under any path prefix.
import { signal } from "@preact/signals";
import { discardDrafts, mayDiscard } from "./drafts";
import { type Filters, link } from "./links";

function decode(part: string): string {
  try {
    return decodeURIComponent(part);
  } catch {
    return part;
  }
}

function current() {
  const [path = "", ...query] = location.hash.slice(1).split("?");
  const filters: Filters = Object.fromEntries(new URLSearchParams(query.join("?")));
  /** The cursors of the list's pages before this one, if the reader came through them. */
  const trail = (history.state ?? []) as string[];
  const parts = path.split("/").filter(Boolean).map(decode);
  return { hash: location.hash, path, parts, filters, trail };
}

export const route = signal(current());

export function go(hash: string): void {
  location.hash = hash;
}

/** Gives what is shown its proper address, with no step in the browser's history. */
export function redirect(hash: string, trail: string[] = []): void {
  history.replaceState(trail, "", hash);
  route.value = current();
}

const addressWith = (changes: Filters) =>
  link(route.value.parts, { ...route.value.filters, ...changes });

/** Returns to the list's first page. */
export function setFilters(changes: Filters): void {
  redirect(addressWith({ ...changes, page: undefined }));
}

/** Stays on the list's page. */
export function setChoice(changes: Filters): void {
  redirect(addressWith(changes), route.value.trail);
}

export function turnPage(page: string | undefined, trail: string[] = []): void {
  history.pushState(trail, "", addressWith({ page }));
  route.value = current();
}

addEventListener("hashchange", () => {
  if (mayDiscard()) {
    discardDrafts();
    route.value = current();
  } else history.pushState(route.value.trail, "", route.value.hash);
});
