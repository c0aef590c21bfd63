export function Tabs<Key extends string>(props: {
  label: string;
  tabs: Partial<Record<Key, string | false>>;
  current: string;
  hrefOf: (key: Key) => string;
}) {
  return (
    <nav class="tabs" aria-label={props.label}>
      {Object.entries(props.tabs).map(
        ([key, label]) =>
          typeof label === "string" && (
            <a href={props.hrefOf(key as Key)} aria-current={key === props.current && "page"}>
              {label}
            </a>
          ),
      )}
    </nav>
  );
}

/** One choice among a few, all in sight. */
export function Segments<Key extends string>(props: {
  label: string;
  choices: Record<Key, string | false>;
  value: Key;
  onChange: (key: Key) => void;
}) {
  return (
    <div class="segments" role="group" aria-label={props.label}>
      {Object.entries<string | false>(props.choices).map(
        ([key, label]) =>
          label && (
            <button
              type="button"
              aria-pressed={key === props.value}
              onClick={() => props.onChange(key as Key)}
            >
              {label}
            </button>
          ),
      )}
    </div>
  );
}
