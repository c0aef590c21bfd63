import { useState } from "preact/hooks";
import { translate } from "../core/language";
import { Fold } from "../form/Fold";
import { ChecksInput } from "../form/inputs";
import { Labelled } from "../form/Labelled";
import { choiceLabels, WEEKDAYS } from "../form/text";
import { Button } from "../ui/Button";
import {
  BLANK_PLAN,
  type Dialect,
  dialectOf,
  expressionOf,
  intervalsOf,
  numbers,
  type Plan,
  planOf,
} from "./cron";
import { repeats, text } from "./text";

interface Props {
  cron?: string;
  /** The job's own, if it names one. */
  dialect?: Dialect;
  onChange: (cron: string) => void;
}

function Choices({
  plan,
  dialect,
  onChange,
}: {
  plan: Plan;
  dialect?: Dialect;
  onChange: (plan: Plan) => void;
}) {
  function change(changes: Partial<Plan>) {
    const next = { ...plan, ...changes };
    if (!intervalsOf(next.repeat).includes(next.interval)) next.interval = "1";
    onChange(next);
  }
  const offered = (choice: string) => dialect !== "unix" || !["seconds", "L"].includes(choice);
  const pick = (
    key: Exclude<keyof Plan, "weekdays">,
    label: string,
    values: string[],
    names = {},
  ) => (
    <Labelled key={key} label={label}>
      {(control) => (
        <select
          {...control}
          value={plan[key]}
          onChange={(event) => change({ [key]: event.currentTarget.value })}
        >
          {values.filter(offered).map((value) => (
            <option value={value}>{translate(names, value) || "–"}</option>
          ))}
        </select>
      )}
    </Labelled>
  );
  const is = (...wanted: Plan["repeat"][]) => wanted.includes(plan.repeat);
  return (
    <>
      {pick("repeat", text.repeat, ["", ...Object.keys(repeats)], repeats)}
      {is("seconds", "minutes", "hours") &&
        pick("interval", text.interval, intervalsOf(plan.repeat))}
      {is("hours") && pick("minute", text.minute, numbers(0, 59))}
      {is("monthly") && pick("day", text.monthDay, [...numbers(1, 31), "L"], { L: text.lastDay })}
      {is("daily", "weekly", "monthly") && (
        <Labelled label={text.time}>
          {(control) => (
            <input
              {...control}
              type="time"
              value={plan.time}
              onInput={(event) => change({ time: event.currentTarget.value })}
            />
          )}
        </Labelled>
      )}
      {is("weekly") && (
        <Labelled label={text.weekdays} wide>
          {(control) => (
            <ChecksInput
              control={control}
              choices={WEEKDAYS}
              nameOf={(day) => translate(choiceLabels, day)}
              value={plan.weekdays}
              onChange={(weekdays = []) => change({ weekdays })}
            />
          )}
        </Labelled>
      )}
    </>
  );
}

/** Shows the expression as choices. One that they cannot express is replaced only on request. */
export function CronBuilder({ cron = "", dialect, onChange }: Props) {
  // Half-made choices, such as no weekday, are not in the expression.
  const [made, setMade] = useState<{ plan: Plan; cron: string }>();
  const written = dialect ?? dialectOf(cron);
  const read = cron ? planOf(cron, written) : BLANK_PLAN;
  const plan = made?.cron === cron ? made.plan : read;
  function change(plan: Plan) {
    const whole = plan.repeat && plan.time && (plan.repeat !== "weekly" || plan.weekdays.length);
    const next = whole ? expressionOf(plan, written) : cron;
    setMade({ plan, cron: next });
    if (next !== cron) onChange(next);
  }
  return (
    <Fold title={text.builder}>
      {plan ? (
        <Choices plan={plan} dialect={dialect} onChange={change} />
      ) : (
        <div class="field wide">
          <p class="muted">{text.beyondBuilder}</p>
          <div class="row">
            <Button label={text.buildAnew} onClick={() => change(BLANK_PLAN)} />
          </div>
        </div>
      )}
    </Fold>
  );
}
