import { signal } from "@preact/signals";
import type { ComponentChildren, VNode } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { refresh } from "../api/query";
import { discardDrafts, DraftPlace, hasDraft, mayDiscard } from "../core/drafts";
import { route } from "../core/router";
import { common } from "../core/text";
import { type Submission, useSubmission } from "../form/form";
import { FormFrame } from "../form/FormFrame";
import { Button } from "./Button";
import { toastDone } from "./Toast";

const shown = signal<VNode | null>(null);
let serial = 0;

export function openDialog(dialog: VNode): void {
  discardDrafts("dialog");
  shown.value = (
    <DraftPlace.Provider key={serial++} value="dialog">
      {dialog}
    </DraftPlace.Provider>
  );
}

function closeDialog(): void {
  discardDrafts("dialog");
  shown.value = null;
}

export function closeDialogUnlessDraft(): void {
  if (!hasDraft("dialog")) closeDialog();
}

// Each change of address has asked about drafts by the time that `route` changes.
route.subscribe(closeDialogUnlessDraft);

export const DialogHost = () => shown.value;

function dismiss(event: Event): void {
  event.preventDefault();
  if (mayDiscard("dialog")) closeDialog();
}

function Dialog({ title, children }: { title: string; children: ComponentChildren }) {
  const element = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const dialog = element.current;
    dialog?.showModal();
    return () => dialog?.close(); // Gives the focus back.
  }, []);
  // Browsers close a dialog at a second Escape, whatever the page answered.
  const reopen = () => element.current?.isConnected && element.current.showModal();
  return (
    <dialog ref={element} aria-label={title} onCancel={dismiss} onClose={reopen}>
      <h2>{title}</h2>
      {children}
    </dialog>
  );
}

export function InfoDialog({ title, children }: { title: string; children: ComponentChildren }) {
  return (
    <Dialog title={title}>
      <div class="stack">
        {children}
        <footer class="row">
          <Button label={common.close} onClick={closeDialog} />
        </footer>
      </div>
    </Dialog>
  );
}

interface Props {
  title: string;
  action: string;
  danger?: boolean;
  /** In place of "Cancel", where that would read as the action. */
  decline?: string;
  /** Its form, if it has fields. */
  form?: Submission;
  /** Once this succeeds the dialog closes, unless it has opened another. */
  onSubmit: () => Promise<unknown>;
  /** Told afterwards, with any `warnings` of what `onSubmit` gave. */
  done?: string;
  children?: ComponentChildren;
}

export function ActionDialog(props: Props) {
  const { title, action, danger, decline = common.cancel, form, onSubmit, done, children } = props;
  const own = useSubmission();
  async function submit() {
    const opened = shown.value;
    const outcome = (await onSubmit()) as { warnings?: string[] } | undefined;
    if (shown.value === opened) closeDialog();
    if (done) toastDone(done, outcome?.warnings);
    refresh();
  }
  const buttons = (
    <>
      <Button label={decline} onClick={closeDialog} />
      <Button label={action} look={danger ? "danger" : "primary"} submit />
    </>
  );
  return (
    <Dialog title={title}>
      <FormFrame form={form ?? own} onSubmit={submit} buttons={buttons}>
        {children}
      </FormFrame>
    </Dialog>
  );
}

export function confirmRemoval(
  name: string,
  remove: () => Promise<unknown>,
  consequences?: ComponentChildren,
): void {
  openDialog(
    <ActionDialog
      title={common.removeTitle(name)}
      action={common.remove}
      danger
      onSubmit={remove}
      done={common.removed}
    >
      <p>{common.cannotUndo}</p>
      {consequences}
    </ActionDialog>,
  );
}
