import { Field } from "../form/Field";
import { Fold } from "../form/Fold";
import { Check } from "../form/inputs";
import { hookUrl } from "../jobs/parts";
import { Copyable } from "../ui/Copyable";
import type { SectionProps } from "./modes";
import { text } from "./text";

export function Hook({ form, modes, setModes }: SectionProps) {
  const { app, name } = form.draft;
  return (
    <Fold title={text.hook} inUse={modes.hook}>
      <div class="field wide">
        <Check label={text.hookOn} checked={modes.hook} onChange={(hook) => setModes({ hook })} />
      </div>
      {modes.hook && (
        <>
          <Field form={form} path="hook.verify" required />
          <Field form={form} path="hook.secret" required />
          <Field form={form} path="hook.events" />
          {app && name && (
            <div class="field wide">
              {text.hookUrl}
              <Copyable text={hookUrl({ app, name })} />
            </div>
          )}
        </>
      )}
    </Fold>
  );
}
