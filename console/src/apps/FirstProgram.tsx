import { useState } from "preact/hooks";
import { Copyable } from "../ui/Copyable";
import { Card } from "../ui/Page";
import { Segments } from "../ui/Tabs";
import { KIND_NAMES, LINKED, STOCK, STOCK_NAMES, type Target } from "./snippets";
import { text } from "./text";

type Kind = keyof typeof KIND_NAMES;

const ABOUT: Partial<Record<Kind, string>> = {
  c: text.aboutC,
  agent: text.aboutAgent,
  stock: text.aboutStock,
};

export function FirstProgram(target: Target) {
  const [kind, setKind] = useState<Kind>("java");
  const kinds = (
    <Segments label={text.dialect} choices={KIND_NAMES} value={kind} onChange={setKind} />
  );
  return (
    <Card title={text.snippet} actions={kinds} padded>
      <p class="muted">{ABOUT[kind] ?? text.aboutSdk}</p>
      {kind === "stock" ? (
        <StockProgram {...target} />
      ) : (
        LINKED[kind](target).map((block) => (
          <figure class="snippet" key={block.file}>
            <figcaption>{block.file ?? text.terminal}</figcaption>
            <Copyable text={block.text} />
          </figure>
        ))
      )}
    </Card>
  );
}

function StockProgram(target: Target) {
  const [language, setLanguage] = useState<keyof typeof STOCK>("java");
  return (
    <>
      <div class="row">
        <Segments
          label={text.stockLanguage}
          choices={STOCK_NAMES}
          value={language}
          onChange={setLanguage}
        />
      </div>
      <Copyable text={STOCK[language](target)} />
    </>
  );
}
