import { api, reply } from "../api/client";
import type { Schemas } from "../api/types";
import { Field } from "../form/Field";
import { useForm } from "../form/form";
import { ActionDialog, openDialog } from "../ui/Dialog";
import { Notice, Warnings } from "../ui/Notice";
import { rotateLabels, text } from "./text";

type Token = Schemas["AppToken"];

function Confirmation({ plan, onSubmit }: { plan: Token; onSubmit: () => Promise<unknown> }) {
  return (
    <ActionDialog title={text.rotateTitle} action={text.rotateAnyway} danger onSubmit={onSubmit}>
      {!!plan.cut_off?.length && <Notice tone="bad">{text.cutOff(plan.cut_off.join(", "))}</Notice>}
      <Warnings of={plan.warnings} />
    </ActionDialog>
  );
}

/** A dry run comes first, and anything that it warns of must be confirmed. */
export function RotateDialog({ app, onDone }: { app: string; onDone: (token: Token) => void }) {
  const form = useForm("RotateTokenRequest", rotateLabels);
  const send = (dry_run: boolean) => {
    const request = { params: { path: { app } }, body: { ...form.draft, dry_run } };
    return reply(api.POST("/apps/{app}/rotate-token", request));
  };
  const rotate = () => send(false).then(onDone);
  async function submit() {
    const plan = await send(true);
    if (plan.warnings?.length || plan.cut_off?.length)
      openDialog(<Confirmation plan={plan} onSubmit={rotate} />);
    else await rotate();
  }
  return (
    <ActionDialog title={text.rotateTitle} action={text.rotate} form={form} onSubmit={submit}>
      <Field form={form} path="grace" placeholder="1h" />
      <Field form={form} path="token" kind="password" />
    </ActionDialog>
  );
}
