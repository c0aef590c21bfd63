// A definition as it is being edited, with its fields at dotted paths.
export type Draft = Record<string, unknown>;

export function valueAt(draft: Draft, path: string): unknown {
  return path.split(".").reduce<unknown>((part, key) => (part as Draft | undefined)?.[key], draft);
}

/** An undefined value removes the field, and then each object that is left empty. */
export function withValue(draft: Draft, path: string, value: unknown): Draft {
  const [key = "", ...rest] = path.split(".");
  if (rest.length) {
    const inner = withValue((draft[key] ?? {}) as Draft, rest.join("."), value);
    return withValue(draft, key, Object.keys(inner).length ? inner : undefined);
  }
  if (value !== undefined) return { ...draft, [key]: value };
  return Object.fromEntries(Object.entries(draft).filter(([name]) => name !== key));
}

export function without(draft: Draft, paths: readonly string[]): Draft {
  return paths.reduce((rest, path) => withValue(rest, path, undefined), draft);
}

export const isWithin = (path: string, field: string): boolean =>
  path === field || path.startsWith(`${field}.`) || path.startsWith(`${field}[`);

/** How the node shows a secret. Sent back, it keeps the stored value. */
export const MASK = "********";

export const isObject = (value: unknown): value is Draft =>
  typeof value === "object" && value !== null && !Array.isArray(value);

/** A key may be any text, such as "constructor". */
export const own = (draft: Draft, key: string): unknown =>
  Object.hasOwn(draft, key) ? draft[key] : undefined;

/** The order of keys does not count, nor does a key whose value is undefined. */
export function same(a: unknown, b: unknown): boolean {
  if (Array.isArray(a) && Array.isArray(b))
    return a.length === b.length && a.every((item, index) => same(item, b[index]));
  if (!isObject(a) || !isObject(b)) return a === b;
  return Object.keys({ ...a, ...b }).every((key) => same(own(a, key), own(b, key)));
}
