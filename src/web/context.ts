import type { Project } from "../catalog/project/project";
import type { RunIndex } from "../query/index/run-index";
import type { RunReader } from "../query/run/reader";
import type { Home } from "../runs/home";
import type { Env } from "../system/places";
import type { Access } from "./access";

/** What routes are given. */
export interface WebContext {
  home: Home;
  project: Project | undefined;
  env: Env;
  access: Access;
  reader: RunReader;
  index: RunIndex;
  /** The path that pages are under, with a slash at both ends. */
  base: string;
  /** Holds what must be closed with the server. */
  resources: AsyncDisposableStack;
  /** Serves the demo beside this server, and gives the link to it. */
  startDemo(): Promise<string>;
}
