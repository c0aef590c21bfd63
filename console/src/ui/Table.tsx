import type { ComponentChildren } from "preact";
import type { Pages } from "../api/query";
import { common } from "../core/text";
import { Button } from "./Button";
import { Loaded } from "./Notice";

export interface Column<Row> {
  title: ComponentChildren;
  cell: (row: Row) => ComponentChildren;
  /** "fill" takes the spare width, and cuts its text. */
  look?: "number" | "fill" | "actions" | "tight" | "wrap";
  /** Left out on a phone. */
  minor?: boolean;
}

interface Props<Row> {
  columns: (Column<Row> | false)[];
  keyOf: (row: Row) => string | number;
  empty?: ComponentChildren;
  isCurrent?: (row: Row) => boolean;
}

export function Table<Row>({
  rows,
  keyOf,
  empty,
  isCurrent,
  ...props
}: Props<Row> & { rows: Row[] }) {
  if (!rows.length) return <>{empty}</>;
  const columns = props.columns.filter((column) => column !== false);
  const classOf = ({ look, minor }: Column<Row>) => `${look ?? ""} ${minor ? "minor" : ""}`;
  return (
    <div class="table" tabIndex={0}>
      <table>
        <thead>
          <tr>
            {columns.map((column) => (
              <th class={classOf(column)}>
                <span class={column.look === "actions" ? "unseen" : ""}>{column.title}</span>
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row) => (
            <tr key={keyOf(row)} aria-current={isCurrent?.(row)}>
              {columns.map((column) => (
                <td class={classOf(column)}>{column.cell(row)}</td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

export function Pager({ back, restart, forward }: Pages<unknown>) {
  if (!back && !restart && !forward) return null;
  return (
    <footer class="pager row">
      {restart ? (
        <Button label={common.firstPage} onClick={restart} />
      ) : (
        <Button label={common.previous} disabled={!back} onClick={back} />
      )}
      <Button label={common.next} disabled={!forward} onClick={forward} />
    </footer>
  );
}

export function PagedTable<Row>({ pages, ...table }: Props<Row> & { pages: Pages<Row> }) {
  return (
    <>
      <Loaded query={pages}>{({ items }) => <Table rows={items} {...table} />}</Loaded>
      <Pager {...pages} />
    </>
  );
}
