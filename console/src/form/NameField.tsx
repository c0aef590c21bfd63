import { ApiError } from "../api/client";
import { common } from "../core/text";
import type { Form, FormName } from "./form";
import { TextInput } from "./inputs";
import { Labelled } from "./Labelled";
import { text } from "./text";

export const nameTaken = () =>
  new ApiError(text.nameTaken, 412, [{ path: "name", message: text.nameTaken }]);

/** For a request whose address has the name, and not its body. */
export function NameField({
  form,
  hint,
}: {
  form: Pick<Form<FormName>, "get" | "set" | "errorsAt">;
  hint?: string;
}) {
  return (
    <Labelled label={common.name} hint={hint} errors={form.errorsAt("name")}>
      {(control) => (
        <TextInput
          control={{ ...control, required: true }}
          value={form.get("name") as string | undefined}
          onChange={(name) => form.set("name", name)}
        />
      )}
    </Labelled>
  );
}
