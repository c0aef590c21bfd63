import { useState } from "preact/hooks";
import { api, ApiError, asApiError, caller, reply } from "../api/client";
import { hasDraft } from "../core/drafts";
import { useSubmission } from "../form/form";
import { FormFrame } from "../form/FormFrame";
import { Labelled } from "../form/Labelled";
import { Button } from "../ui/Button";
import { Notice } from "../ui/Notice";
import { Logo } from "./Logo";
import { Preferences } from "./Preferences";
import { text } from "./text";

export function SignIn() {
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
  const button = <Button label={text.signIn} look="primary" submit />;
  return (
    <main class="sign-in">
      <Logo />
      <div class="card padded stack">
        <h1>{text.signInTitle}</h1>
        {(hasDraft("page") || hasDraft("dialog")) && <Notice tone="info">{text.draftKept}</Notice>}
        <FormFrame form={form} onSubmit={signIn} buttons={button}>
          <Labelled label={text.user}>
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
          <Labelled label={text.password} hint={text.firstPassword}>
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
