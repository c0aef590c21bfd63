import { useEffect, useRef } from "preact/hooks";
import { caller, unreachable } from "../api/client";
import { SLOW_MS, useQuery } from "../api/query";
import { route } from "../core/router";
import { DialogHost } from "../ui/Dialog";
import { Toast } from "../ui/Toast";
import { CurrentPage } from "./pages";
import { readSession } from "./session";
import { Sidebar } from "./Sidebar";
import { SignIn } from "./SignIn";
import { text } from "./text";

function focusSearch(event: KeyboardEvent): void {
  const typing = (event.target as Element).matches("input, textarea, select, .code");
  const search = document.querySelector<HTMLElement>(".main-search");
  if (event.key !== "/" || typing || !search) return;
  event.preventDefault();
  search.focus();
}

function Frame() {
  const main = useRef<HTMLElement>(null);
  const { path } = route.value;
  useEffect(() => {
    scrollTo(0, 0);
    main.current?.focus({ preventScroll: true });
  }, [path]);
  return (
    <div class="frame" onKeyDown={focusSearch}>
      <button class="skip button" onClick={() => main.current?.focus()}>
        {text.skip}
      </button>
      <Sidebar />
      <main ref={main} tabIndex={-1}>
        <CurrentPage key={route.value.parts.slice(0, 3).join("/")} />
      </main>
      <DialogHost />
    </div>
  );
}

export function Console() {
  const signedOut = caller.value === null;
  useQuery(signedOut, async () => (signedOut ? undefined : readSession()), SLOW_MS);
  return (
    <>
      {unreachable.value && (
        <p class="offline" role="alert">
          {text.unreachable}
        </p>
      )}
      {caller.value ? <Frame key={caller.value.name} /> : signedOut && <SignIn />}
      <Toast />
    </>
  );
}
