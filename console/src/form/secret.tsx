import { Button } from "../ui/Button";
import { MASK } from "./draft";
import type { InputProps } from "./inputs";
import { text } from "./text";

/**
 * The mask never enters a control, so it cannot be edited: an empty control keeps the stored
 * secret, and what is typed replaces it.
 */
export function hidingMask<Value>(props: InputProps<Value>): InputProps<Value> {
  const { control, value, stored, onChange } = props;
  if (stored === MASK)
    return {
      ...props,
      control: { ...control, required: false },
      value: value === MASK ? undefined : value,
      placeholder: value === undefined ? text.secretRemoved : text.secretKept,
      onChange: (typed) => onChange(typed ?? (MASK as Value)),
    };
  if (value !== MASK) return props;
  // A copy, or a renamed key, has no stored value behind its mask.
  const required = { ...control, required: true };
  return { ...props, control: required, value: undefined, placeholder: text.secretNeeded };
}

export function RemoveSecret({ value, onChange }: InputProps<unknown>) {
  const removed = value === undefined;
  return (
    <Button
      label={removed ? text.keepSecret : text.removeSecret}
      look="quiet"
      onClick={() => onChange(removed ? MASK : undefined)}
    />
  );
}
