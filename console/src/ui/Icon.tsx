const PATHS = {
  overview: "M2 14V8m4 6V3m4 11V6m4 8v-4",
  jobs: "M8 14A6 6 0 1 0 8 2a6 6 0 0 0 0 12M8 5v3l2 1.5",
  workflows: "M1.5 6h4v4h-4zm9-4h4v4h-4zm0 8h4v4h-4zm-5-2H8m2.5-4H8v8h2.5",
  runs: "M6 4h8M6 8h8m-8 4h8M2 4h1M2 8h1m-1 4h1",
  "on-call": "M2.5 11.5h11L12 9.5v-3a4 4 0 0 0-8 0v3zM6.5 14h3",
  apps: "M2 2.5h12V7H2zM2 9h12v4.5H2zm2.5-4.2h1m-1 6.5h1",
  channels: "M2 7l12-5-4 12-2.5-5zm5.5 2L14 2",
  calendars: "M2.5 3.5h11v10h-11zm0 3.5h11M5.5 2v3m5-3v3",
  users: "M8 8a2.8 2.8 0 1 0 0-5.6A2.8 2.8 0 0 0 8 8m-5.5 6c.5-5 10.5-5 11 0",
  groups:
    "M6 8a2.5 2.5 0 1 0 0-5 2.5 2.5 0 0 0 0 5m-4.5 5.5c.5-4.3 8.5-4.3 9 0M10.5 3.2a2.5 2.5 0 0 1 0 4.6m1.7 2.5c1.3.5 2.1 1.6 2.3 3.2",
  tokens: "M5 14a3 3 0 1 0 0-6 3 3 0 0 0 0 6m2.2-5.2L13.5 2.5M11 5l2 2",
  audit: "M3.5 2h6l3 3v9h-9zM6 8h4m-4 3h4",
  cluster: "M6 2h4v4H6zM1.5 10h4v4h-4zm9 0h4v4h-4zM8 6v2m-4.5 2V8h9v2",
  play: "M4.5 3v10l8-5z",
  pause: "M5.5 3v10m5-10v10",
  skip: "M3.5 3.5v9l6.5-4.5zm9 0v9",
  stop: "M4 4h8v8H4z",
  retry: "M2.5 8a5.5 5.5 0 1 0 1.8-4L2.5 5.8m0-3.3v3.3h3.3",
  plus: "M8 3v10M3 8h10",
  cross: "M4 4l8 8m0-8l-8 8",
  check: "M3 8.5l3.5 3.5L13 4.5",
  search: "M7 11.5a4.5 4.5 0 1 0 0-9 4.5 4.5 0 0 0 0 9m3.3-1.2L14 14",
  download: "M8 2v8M4.5 7L8 10.5 11.5 7M3 13.5h10",
  copy: "M6 6h7.5v7.5H6zm-3.5 4V2.5H10",
  theme: "M13.5 9.5A6 6 0 1 1 6.5 2.5a5 5 0 0 0 7 7",
  menu: "M2 4h12M2 8h12M2 12h12",
  leave: "M6.5 2.5h-4v11h4M6.5 8H14m-3-3l3 3-3 3",
};

export type IconName = keyof typeof PATHS;

export function Icon({ name }: { name: IconName }) {
  return (
    <svg class="icon" viewBox="0 0 16 16" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}
