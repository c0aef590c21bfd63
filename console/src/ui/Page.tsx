import type { ComponentChildren } from "preact";
import { useEffect } from "preact/hooks";
import { viewerOffset, viewerZone } from "../core/format";
import { common } from "../core/text";

interface Props {
  title: string;
  /** The way here: labels and their links. */
  trail?: [label: string, href: string][];
  badge?: ComponentChildren;
  actions?: ComponentChildren;
  children: ComponentChildren;
}

const zone = viewerZone === viewerOffset ? viewerZone : `${viewerZone} (${viewerOffset})`;

export function Page({ title, trail = [], badge, actions, children }: Props) {
  useEffect(() => {
    document.title = `${title} · Belfry`;
  }, [title]);
  return (
    <>
      <header class="page-head">
        <div class="page-title">
          {trail.map(([label, href]) => (
            <span class="crumb">
              <a href={href}>{label}</a>
            </span>
          ))}
          <h1>{title}</h1>
          {badge}
        </div>
        <span class="zone">{common.timesIn(zone)}</span>
        <div class="row">{actions}</div>
      </header>
      {children}
    </>
  );
}

export function Card(props: {
  title?: string;
  actions?: ComponentChildren;
  padded?: boolean;
  children: ComponentChildren;
}) {
  return (
    <section class="card">
      {props.title && (
        <header>
          <h2>{props.title}</h2>
          <div class="row">{props.actions}</div>
        </header>
      )}
      {props.padded ? <div class="padded stack">{props.children}</div> : props.children}
    </section>
  );
}

/** Those with no value are left out. */
export function Facts({ of }: { of: [label: string, value: ComponentChildren][] }) {
  return (
    <dl class="facts">
      {of
        .filter(([, value]) => value || value === 0)
        .map(([label, value]) => (
          <div key={label}>
            <dt>{label}</dt>
            <dd>{value}</dd>
          </div>
        ))}
    </dl>
  );
}

/** Names with their values, such as a run's inputs. */
export function Pairs({ of }: { of: Record<string, string> }) {
  return (
    <div class="pairs" tabIndex={0}>
      {Object.entries(of).map(([name, value]) => (
        <code key={name}>
          <span class="muted">{name}=</span>
          {value}
        </code>
      ))}
    </div>
  );
}
