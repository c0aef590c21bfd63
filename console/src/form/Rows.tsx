import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { common } from "../core/text";
import { Button } from "../ui/Button";
import { type Draft, own, same } from "./draft";
import { type InputProps, LinesInput } from "./inputs";
import { hidingMask } from "./secret";
import { text } from "./text";

interface Props<Row> {
  labelledBy?: string;
  rows: Row[];
  blank: Row;
  add?: string;
  onChange: (rows: Row[]) => void;
  children: (row: Row, replace: (row: Row) => void, index: number) => ComponentChildren;
}

export function Rows<Row>({ labelledBy, rows, blank, add, onChange, children }: Props<Row>) {
  return (
    <div class="rows" role="group" aria-labelledby={labelledBy}>
      {rows.map((row, index) => (
        <div class="rows-row">
          {children(
            row,
            (next) => onChange(rows.map((old, i) => (i === index ? next : old))),
            index,
          )}
          <Button
            label={common.remove}
            icon="cross"
            look="bare"
            onClick={() => onChange(rows.filter((_, i) => i !== index))}
          />
        </div>
      ))}
      <Button label={add ?? common.add} icon="plus" onClick={() => onChange([...rows, blank])} />
    </div>
  );
}

/** For items that may hold any text, commas too. */
export function ItemsInput({ control, value = [], onChange }: InputProps<string[]>) {
  return (
    <Rows
      labelledBy={control["aria-labelledby"]}
      rows={value}
      blank=""
      onChange={(items) => onChange(items.length ? items : undefined)}
    >
      {(item, replace, index) => (
        <LinesInput
          control={{ "aria-label": text.item(index + 1) }}
          value={item}
          onChange={(next = "") => replace(next)}
        />
      )}
    </Rows>
  );
}

function mapOf(pairs: [string, string][]): Record<string, string> | undefined {
  const filled = pairs.filter(([key, item]) => key || item);
  return filled.length ? Object.fromEntries(filled) : undefined;
}

export function MapInput(props: InputProps<Record<string, string>>) {
  const { control, value = {}, stored = {}, onChange } = props;
  // Rows that are blank or repeat a key are only here. They yield to a change from elsewhere.
  const [typed, setTyped] = useState(Object.entries(value));
  const pairs = same(mapOf(typed) ?? {}, value) ? typed : Object.entries(value);
  function change(next: [string, string][]) {
    setTyped(next);
    onChange(mapOf(next));
  }
  const repeated = (key: string) => key && pairs.filter(([other]) => other === key).length > 1;
  return (
    <Rows labelledBy={control["aria-labelledby"]} rows={pairs} blank={["", ""]} onChange={change}>
      {([key, item], replace) => (
        <>
          <input
            ref={(input) => input?.setCustomValidity(repeated(key) ? text.repeatedKey : "")}
            aria-label={common.key}
            placeholder={common.key}
            value={key}
            onInput={(event) => replace([event.currentTarget.value.trim(), item])}
          />
          <LinesInput
            {...hidingMask({
              control: { "aria-label": common.value },
              placeholder: common.value,
              value: item,
              stored: own(stored as Draft, key),
              onChange: (next = "") => replace([key, next]),
            })}
          />
        </>
      )}
    </Rows>
  );
}
