import type { ComponentChildren, VNode } from "preact";
import { ALL_APPS, may } from "../api/access";
import { common } from "../core/text";
import { Button } from "../ui/Button";
import { confirmRemoval, openDialog } from "../ui/Dialog";
import { UnreadableBadge } from "../ui/State";
import type { Column } from "../ui/Table";

interface Named {
  name: string;
  unreadable?: string;
}

export const named = (name: string) => ({ params: { path: { name } } });

export const nameColumn: Column<Named> = {
  title: common.name,
  cell: (row) => (
    <>
      <span class="name">{row.name}</span>
      <UnreadableBadge of={row} />
    </>
  ),
};

export function AddButton({ label, dialog }: { label: string; dialog: VNode }) {
  if (!may("admin", ALL_APPS)) return null;
  return <Button label={label} icon="plus" look="primary" onClick={() => openDialog(dialog)} />;
}

/** For an admin of all apps; else no column. */
export function actionsColumn<Row extends Named>(actions: {
  other?: (row: Row) => ComponentChildren;
  /** False for a row that cannot be edited. */
  edit?: (row: Row) => VNode | false;
  remove: (name: string) => Promise<unknown>;
}): Column<Row> | false {
  const { other, edit, remove } = actions;
  const cell = (row: Row) => {
    const dialog = !row.unreadable && edit?.(row);
    return (
      <>
        {!row.unreadable && other?.(row)}
        {dialog && <Button label={common.edit} look="quiet" onClick={() => openDialog(dialog)} />}
        <Button
          label={common.remove}
          look="quiet"
          onClick={() => confirmRemoval(row.name, () => remove(row.name))}
        />
      </>
    );
  };
  return may("admin", ALL_APPS) && { title: common.actions, cell, look: "actions" };
}
