import { useState } from "preact/hooks";
import { Button } from "../ui/Button";
import { Changes, changesBetween, Value } from "../ui/Changes";
import { Notice } from "../ui/Notice";
import { MASK, valueAt, without } from "./draft";
import type { Conflict } from "./edit";
import { type Clash, merge, type Rules, type Side } from "./merge";
import { text } from "./text";

function Question(props: { clash: Clash; chosen?: Side; onChoose: (side: Side) => void }) {
  const { clash, chosen, onChoose } = props;
  return (
    <fieldset class="clash">
      <legend>
        <code>{clash.path}</code> {clash.theirs === MASK && text.hiddenSecret}
      </legend>
      {(["theirs", "mine"] as const).map((side) => (
        <label>
          <span class="check">
            <input
              type="radio"
              name={clash.id}
              checked={chosen === side}
              onChange={() => onChoose(side)}
            />
            {text[side]}
          </span>
          <Value of={clash[side]} />
        </label>
      ))}
    </fieldset>
  );
}

function Removed({ of: { mine, settle } }: { of: Conflict }) {
  return (
    <Notice tone="warn">
      <b role="alert">{text.removedMeanwhile}</b>
      <div class="row">
        <Button label={text.createAgain} onClick={() => settle(without(mine, ["id"]))} />
      </div>
    </Notice>
  );
}

interface Props extends Omit<Rules, "isCollection"> {
  of: Conflict;
}

function Changed({ of: conflict, ...rules }: Props) {
  const { base, theirs, isCollection, settle } = conflict;
  const [choices, setChoices] = useState<Record<string, Side>>({});
  const [pressed, setPressed] = useState(false);
  const { merged, clashes } = merge(conflict, { ...rules, isCollection }, choices);
  const unanswered = clashes.some(({ id }) => !choices[id]);
  const secrets = rules.changedSecrets ?? [];
  const seen = changesBetween(base, theirs);
  const unseen = secrets
    .filter((field) => !seen.some((change) => change.field === field))
    .map((field) => {
      const masked = valueAt(theirs, field) ?? MASK;
      return { field, before: masked, after: masked };
    });
  const changes = [...seen, ...unseen].map((change) => ({
    ...change,
    secret: secrets.includes(change.field),
  }));
  return (
    <Notice tone="warn">
      <b role="alert">{changes.length ? text.conflict : text.conflictUnseen}</b>
      <Changes of={changes} />
      {clashes.length > 0 && <b>{text.clashes}</b>}
      {clashes.map((clash) => (
        <Question
          key={clash.id}
          clash={clash}
          chosen={choices[clash.id]}
          onChoose={(side) => setChoices({ ...choices, [clash.id]: side })}
        />
      ))}
      {pressed && unanswered && <Notice tone="bad">{text.chooseFirst}</Notice>}
      <div class="row">
        <Button
          label={text.keepMine}
          onClick={() => (unanswered ? setPressed(true) : settle(merged))}
        />
        <Button label={text.takeTheirs} onClick={() => settle(theirs)} />
      </div>
    </Notice>
  );
}

/** Tells what somebody else did to the definition that is being edited, and asks how to go on. */
export function ConflictNotice({ of, ...rules }: Partial<Props>) {
  if (!of) return null;
  return (
    <div class="conflict" tabIndex={-1}>
      {of.removed ? <Removed of={of} /> : <Changed of={of} {...rules} />}
    </div>
  );
}
