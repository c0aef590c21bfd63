import { signal } from "@preact/signals";

const SHOWN_MS = { good: 4_000, warn: 20_000, bad: 10_000 };

const shown = signal<{ message: string; tone: string } | null>(null);
let timer: number | undefined;

export function toast(message: string, tone: keyof typeof SHOWN_MS = "good"): void {
  shown.value = { message, tone };
  clearTimeout(timer);
  timer = window.setTimeout(clearToast, SHOWN_MS[tone]);
}

/** For a change that was made, with what the node had to say of it. */
export function toastDone(message: string, warnings: string[] = []): void {
  toast([message, ...warnings].join("\n"), warnings.length ? "warn" : "good");
}

export function clearToast(): void {
  shown.value = null;
}

export function Toast() {
  return (
    <div role="status">
      {shown.value && <p class={`toast ${shown.value.tone}`}>{shown.value.message}</p>}
    </div>
  );
}
