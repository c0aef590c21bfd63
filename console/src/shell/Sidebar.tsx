import { useState } from "preact/hooks";
import { api, caller } from "../api/client";
import { link } from "../core/links";
import { Field } from "../form/Field";
import { useForm } from "../form/form";
import { Button } from "../ui/Button";
import { ActionDialog, openDialog } from "../ui/Dialog";
import { Icon } from "../ui/Icon";
import { Logo } from "./Logo";
import { ADMINISTRATION, currentSection, type Section, WORK } from "./pages";
import { Preferences } from "./Preferences";
import { signOut } from "./session";
import { passwordLabels, text } from "./text";

function PasswordDialog() {
  const form = useForm("PasswordRequest", passwordLabels);
  return (
    <ActionDialog
      title={text.changePassword}
      action={text.changePassword}
      form={form}
      onSubmit={() => api.POST("/session/password", { body: form.draft })}
      done={text.passwordChanged}
    >
      <Field form={form} path="old_password" kind="password" required />
      <Field form={form} path="password" kind="password" required />
    </ActionDialog>
  );
}

function Links({ to }: { to: Section[] }) {
  return (
    <>
      {to
        .filter((section) => section.allowed?.() ?? true)
        .map(({ name, label }) => (
          <a href={link([name])} aria-current={name === currentSection() && "page"}>
            <Icon name={name} />
            {label}
          </a>
        ))}
    </>
  );
}

export function Sidebar() {
  const [open, setOpen] = useState(false);
  return (
    <aside class={open ? "sidebar open" : "sidebar"}>
      <header>
        <a href={link([])}>
          <Logo />
        </a>
        <button
          class="button bare"
          aria-label={text.menu}
          aria-expanded={open}
          onClick={() => setOpen(!open)}
        >
          <Icon name="menu" />
        </button>
      </header>
      <nav aria-label={text.menu} onClick={() => setOpen(false)}>
        <Links to={WORK} />
        <span>{text.administration}</span>
        <Links to={ADMINISTRATION} />
      </nav>
      <footer>
        <div class="row">
          <Preferences />
        </div>
        <div class="row">
          <a
            class="account"
            href={link(["account"])}
            title={text.account}
            onClick={() => setOpen(false)}
          >
            {caller.value?.name}
          </a>
          {!caller.value?.provider && (
            <Button
              label={text.changePassword}
              icon="tokens"
              look="bare"
              onClick={() => openDialog(<PasswordDialog />)}
            />
          )}
          <Button label={text.signOut} icon="leave" look="bare" onClick={signOut} />
        </div>
      </footer>
    </aside>
  );
}
