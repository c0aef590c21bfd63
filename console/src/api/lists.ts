// Lists that several pages offer choices from.
import { may } from "./access";
import { api, everyPage, reply } from "./client";
import { useQuery } from "./query";

export const useApps = (everyMs = 0) =>
  useQuery("apps", () => everyPage((query) => api.GET("/apps", { params: { query } })), everyMs);

export const useChannels = () =>
  useQuery("channels", () => everyPage((query) => api.GET("/channels", { params: { query } })));

export const useCalendars = () =>
  useQuery("calendars", () => everyPage((query) => api.GET("/calendars", { params: { query } })));

export const useExecutors = (app: string | undefined, everyMs = 0) =>
  useQuery(
    app,
    async () =>
      app
        ? everyPage((page) => api.GET("/executors", { params: { query: { ...page, app } } }))
        : [],
    everyMs,
  );

export const useInfo = () => useQuery("info", () => reply(api.GET("/info")));

export const namesOf = (items: { name: string }[] = []): string[] => items.map(({ name }) => name);

export const useOperatedApps = (): string[] =>
  namesOf(useApps().data).filter((name) => may("operator", name));
