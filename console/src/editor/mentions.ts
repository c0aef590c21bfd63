// Where a workflow's texts name its steps: {{needs.STEP}}, {{outputs.STEP.NAME}} and `for_each`.
import { type Draft, isObject } from "../form/draft";

/** From a step's old name to its new one. */
export type Renames = Map<string, string>;

const PLACEHOLDER = /(\{\{\s*(needs|outputs)\.)([^{}]*?)(\s*\}\})/g;

/** A script or a command takes no placeholders. */
const WITH_PLACEHOLDERS = ["params", "inputs", "env", "http"];

/** In STEP.NAME, only the step's name may have dots. */
const renamedOutput = (output: string, renames: Renames): string =>
  output.replace(/^.*(?=\.)/, (step) => renames.get(step) ?? step);

function renamedIn(value: unknown, renames: Renames): unknown {
  if (isObject(value))
    return Object.fromEntries(
      Object.entries(value).map(([key, part]) => [key, renamedIn(part, renames)]),
    );
  if (typeof value !== "string") return value;
  return value.replace(PLACEHOLDER, (_, open: string, kind, name: string, close: string) => {
    const renamed = kind === "needs" ? (renames.get(name) ?? name) : renamedOutput(name, renames);
    return open + renamed + close;
  });
}

/** The own fields of a workflow or of a step, with the new names in them. */
export function withRenames<Fields extends object>(fields: Fields, renames: Renames): Fields {
  const renamed = { ...fields } as Draft;
  for (const key of WITH_PLACEHOLDERS)
    if (key in renamed) renamed[key] = renamedIn(renamed[key], renames);
  if (typeof renamed.for_each === "string")
    renamed.for_each = renamedOutput(renamed.for_each, renames);
  return renamed as Fields;
}
