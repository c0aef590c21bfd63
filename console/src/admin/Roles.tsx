import { useState } from "preact/hooks";
import { ALL_APPS, ROLES } from "../api/access";
import { namesOf, useApps } from "../api/lists";
import type { Role, Roles } from "../api/types";
import { common, roles } from "../core/text";
import type { Form } from "../form/form";
import { Labelled } from "../form/Labelled";
import { Rows } from "../form/Rows";
import { Tags } from "../ui/State";
import type { Column } from "../ui/Table";
import { text } from "./text";

type Grant = [app: string, role: Role];

const BLANK: Grant = ["", "viewer"];

const appLabel = (app: string) => (app === ALL_APPS ? common.allApps : app);

/** A user, a group or a token. */
interface Holder {
  roles: Roles;
  removed_apps?: string[];
  jobs?: string[];
  removed_jobs?: string[];
}

export function HeldRoles({ of, none = text.noRoles }: { of: Holder; none?: string }) {
  const { removed_apps, jobs = [], removed_jobs = [] } = of;
  const tags = [
    ...Object.entries(of.roles).map(
      ([app, role]) =>
        `${roles[role]} · ${removed_apps?.includes(app) ? text.removedApp(app) : appLabel(app)}`,
    ),
    ...[...jobs, ...removed_jobs.map(text.removedApp)].map(text.triggers),
  ];
  return tags.length ? <Tags of={tags} /> : <span class="muted">{none}</span>;
}

export const rolesColumn: Column<Holder> = {
  title: text.roles,
  cell: (holder) => <HeldRoles of={holder} />,
  look: "wrap",
};

/** No app is chosen for the admin, so that nobody is given more than was meant. */
export function RolesField({
  form,
}: {
  form: Form<"UserRequest" | "TokenRequest" | "GroupRequest">;
}) {
  const [grants, setGrants] = useState<Grant[]>(Object.entries(form.draft.roles ?? {}));
  const known = useApps().data;
  const apps = [ALL_APPS, ...namesOf(known)];
  const free = apps.filter((app) => !grants.some(([held]) => held === app));
  function labelOf(app: string): string {
    if (!app) return text.chooseApp;
    return known && !apps.includes(app) ? text.removedApp(app) : appLabel(app);
  }
  function change(next: Grant[]) {
    const chosen = next.filter(([app]) => app);
    setGrants(next);
    form.set("roles", chosen.length ? Object.fromEntries(chosen) : undefined);
  }
  return (
    <Labelled
      label={text.roles}
      hint={grants.length ? undefined : text.noRolesHint}
      errors={form.errorsAt("roles")}
    >
      {(control) => (
        <Rows
          labelledBy={control["aria-labelledby"]}
          rows={grants}
          blank={BLANK}
          add={text.addRole}
          onChange={change}
        >
          {([app, role], replace) => (
            <>
              <select
                aria-label={common.app}
                required
                value={app}
                onChange={(event) => replace([event.currentTarget.value, role])}
              >
                {[app, ...free].map((name) => (
                  <option key={name} value={name}>
                    {labelOf(name)}
                  </option>
                ))}
              </select>
              <select
                aria-label={text.role}
                value={role}
                onChange={(event) => replace([app, event.currentTarget.value as Role])}
              >
                {ROLES.map((name) => (
                  <option value={name}>{roles[name]}</option>
                ))}
              </select>
            </>
          )}
        </Rows>
      )}
    </Labelled>
  );
}
