import { type ComponentChildren, Fragment } from "preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { asApiError } from "../api/client";
import { Notice } from "../ui/Notice";
import type { Submission } from "./form";

const CONTROLS = "input, select, textarea";

interface Props {
  form: Submission;
  onSubmit: () => Promise<unknown>;
  buttons: ComponentChildren;
  children: ComponentChildren;
}

const unfold = (field?: Element | null) => field?.closest("details")?.setAttribute("open", "");

/** Submits once at a time. On a refusal it goes to the field at fault, even a folded one. */
export function FormFrame({ form, onSubmit, buttons, children }: Props) {
  const element = useRef<HTMLFormElement>(null);
  const [busy, setBusy] = useState(false);

  useEffect(() => {
    const field = element.current?.querySelector(".field.invalid");
    unfold(field);
    field?.querySelector<HTMLElement>(CONTROLS)?.focus();
    field?.scrollIntoView({ block: "center" });
  }, [form.problem]);
  // A conflict may be read only after the refusal that it caused.
  const told = useRef<unknown>();
  useEffect(() => {
    const conflict = element.current?.querySelector<HTMLElement>(".conflict");
    if (!conflict || !form.problem || told.current === form.problem) return;
    told.current = form.problem;
    conflict.focus();
  });

  // A new serial replaces the controls, and would leave the keyboard nowhere.
  const focused = useRef<Element | null>();
  focused.current = element.current?.contains(document.activeElement)
    ? document.activeElement
    : null;
  useLayoutEffect(() => {
    if (!focused.current || focused.current.isConnected) return;
    const path = focused.current.closest<HTMLElement>("[data-path]")?.dataset.path;
    const field = path ? `[data-path="${path}"]` : "";
    element.current?.querySelector<HTMLElement>(`${field} :is(${CONTROLS}):enabled`)?.focus();
  }, [form.serial]);

  async function submit(event: Event) {
    event.preventDefault();
    if (busy) return;
    setBusy(true);
    form.setProblem(undefined);
    await onSubmit().catch((error: unknown) => form.setProblem(asApiError(error)));
    setBusy(false);
  }
  return (
    <form
      ref={element}
      class="stack"
      aria-busy={busy}
      onSubmit={(event) => void submit(event)}
      onInvalidCapture={(event) => unfold(event.target as Element)}
    >
      <Fragment key={form.serial}>{children}</Fragment>
      <footer class="row">
        {form.problem && <Notice tone="bad">{form.problem.message}</Notice>}
        {buttons}
      </footer>
    </form>
  );
}
