import { useState } from "preact/hooks";
import { api, ApiError, asApiError, caller, reply } from "../api/client";
import { LIVE_MS, useQuery } from "../api/query";
import type { Schemas } from "../api/types";
import { hasDraft } from "../core/drafts";
import { route } from "../core/router";
import { useSubmission } from "../form/form";
import { FormFrame } from "../form/FormFrame";
import { Labelled } from "../form/Labelled";
import { Button } from "../ui/Button";
import { Notice } from "../ui/Notice";
import { Logo } from "./Logo";
import { Preferences } from "./Preferences";
import { readSession } from "./session";
import { text } from "./text";

const holdsDraft = () => hasDraft("page") || hasDraft("dialog");

/** A draft would not outlive a visit to the provider, so then another tab makes the visit. */
function ProviderButton({ label, url = "" }: Schemas["SignInMethod"]) {
  const [waiting, setWaiting] = useState(false);
  useQuery(waiting, async () => (waiting ? readSession() : undefined), waiting ? 2 * LIVE_MS : 0);
  function visit() {
    if (holdsDraft()) open(url, "_blank", "noopener");
    else location.assign(`${url}?to=${encodeURIComponent(route.value.hash.slice(1))}`);
    setWaiting(holdsDraft());
  }
  return (
    <>
      <Button label={text.signInWith(label)} look="primary" onClick={visit} />
      {holdsDraft() && <small>{text.otherTab}</small>}
    </>
  );
}

export function SignIn() {
  const methods = useQuery("methods", () => reply(api.GET("/sign-in-methods"))).data?.items ?? [];
  const providers = methods.filter(({ url }) => url);
  const directory = methods.some(({ name }) => name === "ldap");
  const form = useSubmission();
  const [name, setName] = useState("");
  const [password, setPassword] = useState("");
  async function signIn() {
    try {
      caller.value = await reply(api.POST("/session", { body: { name: name.trim(), password } }));
    } catch (error) {
      throw asApiError(error).status === 401 ? new ApiError(text.wrongPassword, 401) : error;
    }
  }
  const button = (
    <Button label={text.signIn} look={providers.length ? undefined : "primary"} submit />
  );
  return (
    <main class="sign-in">
      <Logo />
      <div class="card padded stack">
        <h1>{text.signInTitle}</h1>
        {holdsDraft() && <Notice tone="info">{text.draftKept}</Notice>}
        {providers.length > 0 && (
          <div class="providers stack">
            {providers.map((method) => (
              <ProviderButton key={method.name} {...method} />
            ))}
            <p class="muted">{text.orPassword}</p>
          </div>
        )}
        <FormFrame form={form} onSubmit={signIn} buttons={button}>
          <Labelled label={text.user} hint={directory ? text.directoryHint : undefined}>
            {(control) => (
              <input
                {...control}
                autocomplete="username"
                autocapitalize="none"
                autofocus
                required
                onInput={(event) => setName(event.currentTarget.value)}
              />
            )}
          </Labelled>
          <Labelled
            label={text.password}
            hint={methods.length > 1 ? undefined : text.firstPassword}
          >
            {(control) => (
              <input
                {...control}
                type="password"
                autocomplete="current-password"
                required
                onInput={(event) => setPassword(event.currentTarget.value)}
              />
            )}
          </Labelled>
        </FormFrame>
      </div>
      <div class="row">
        <Preferences />
      </div>
    </main>
  );
}
