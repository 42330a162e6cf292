import type { IndexedCaller } from "../app/operation";
import type { LiveCatalog } from "../catalog/experiments/catalog";
import type { ReadOptions } from "../search/reading/read";
import type { Access } from "./access";

/** What routes are given. It is the caller of the operations behind them. */
export interface WebContext extends IndexedCaller {
  access: Access;
  /** Empty where there is no project. */
  catalog: Pick<LiveCatalog, "read" | "glance">;
  /** The path that pages are under, with a slash at both ends. */
  base: string;
  /** Serves the demo beside this server, and gives the link to it. */
  startDemo(): Promise<string>;
}

/** An agent can reach this server over loopback, so the holdout is only for a reader with the token. */
export function visibleTo({ access }: WebContext, request: Request): ReadOptions {
  return { holdout: access.hasToken(request) };
}
