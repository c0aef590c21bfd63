import { useEffect, useRef, useState } from "preact/hooks";
import { api, reply } from "../api/client";
import { CALM_MS, LIVE_MS, useQuery } from "../api/query";
import { useCodeMirror } from "../code/CodeView";
import type { Search } from "../code/matches";
import { formatSize } from "../core/format";
import { Check } from "../form/inputs";
import { Button } from "../ui/Button";
import { Notice } from "../ui/Notice";
import { Card } from "../ui/Page";
import { text } from "./text";

const SHOWN_CHARACTERS = 32 << 20;
// eslint-disable-next-line no-control-regex -- A terminal's colours start with ESC.
const TERMINAL_CODES = /\x1b\[[0-9;?]*[A-Za-z]|\r(?=\n|$)/g;
/** A Java executor breaks the lines of its own banners with HTML. */
const BANNER_BREAK = /<br>(?=-{11} )/g;

const readLog = (id: number, from: number) =>
  reply(api.GET("/runs/{id}/log", { params: { path: { id }, query: { from } } }));

async function download(id: number): Promise<void> {
  const parts: string[] = [];
  for (let from = 0, more = true; more;) {
    const page = await readLog(id, from);
    if (page.unavailable) throw new Error(page.notice); // A part must not pass for the whole.
    parts.push(page.text);
    [from, more] = [page.next, page.next > from && !page.ended];
  }
  const href = URL.createObjectURL(new Blob(parts, { type: "text/plain" }));
  Object.assign(document.createElement("a"), { href, download: `run-${id}.log` }).click();
  URL.revokeObjectURL(href);
}

export function Log({ id }: { id: number }) {
  const [follow, setFollow] = useState(true);
  const [search, onSearch] = useState<Search>();
  const { host, code } = useCodeMirror({ label: text.log, text: "", onSearch });
  const read = useRef({ from: 0, characters: 0, notice: "" }).current;

  async function readMore() {
    if (!code) return undefined;
    const { from } = read;
    const page = await readLog(id, from);
    if (read.from !== from) return page; // Another read was quicker.
    read.from = page.next;
    read.characters += page.text.length;
    if (!page.unavailable && (page.text || page.notice)) read.notice = page.notice ?? "";
    const shown = page.text.replace(TERMINAL_CODES, "").replace(BANNER_BREAK, "\n");
    code.append(shown, SHOWN_CHARACTERS);
    return page;
  }
  const { data: page, error } = useQuery(!!code, readMore, (page) => {
    if (page?.unavailable) return CALM_MS;
    if (!page || page.ended) return 0;
    return page.more ? 1 : LIVE_MS;
  });

  useEffect(() => {
    if (follow) code?.scrollToEnd();
  }, [code, follow, read.from]);
  useEffect(() => code?.onScrollUp(() => setFollow(false)), [code]);
  const searching = !!search;
  useEffect(() => {
    if (searching) setFollow(false);
  }, [searching]);

  const notices = [
    error?.message,
    page?.unavailable ? page.notice : read.notice,
    page?.stopping && text.stopping,
    read.characters > SHOWN_CHARACTERS && text.cut,
  ];
  const actions = (
    <>
      <span aria-live="polite">
        {search?.count !== undefined && text.matches(search.count) + (search.done ? "" : "…")}
      </span>
      {!!page?.size && <span class="muted">{formatSize(page.size)}</span>}
      <Check label={text.follow} checked={follow} onChange={setFollow} />
      <Button label={text.search} icon="search" onClick={code?.search} />
      <Button label={text.download} icon="download" onClick={() => download(id)} />
    </>
  );
  const blank = page && !read.characters;
  // With a notice, the log is missing, which does not mean that nothing was printed.
  const silent = blank && !page.unavailable && !read.notice;
  return (
    <Card title={text.log} actions={actions}>
      {notices.map((notice) => notice && <Notice tone="warn">{notice}</Notice>)}
      {page?.progress && (
        <div class="progress row">
          <progress aria-label={text.progress} max={100} value={page.progress.percent} />
          {page.progress.percent}% {page.progress.message}
        </div>
      )}
      {silent && <p class="padded muted">{page.ended ? text.noOutput : text.noOutputYet}</p>}
      <div ref={host} class="code log" hidden={blank} />
    </Card>
  );
}
