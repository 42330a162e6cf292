// What lies at the top of a folder that a command may read, and needs a rule of its own.
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { ifReachable } from "./links";

export interface Survey {
  /** Its .env files, and its repository, whose history may hold private data and whose remotes a token. */
  secrets: string[];
  /** They may lead out of the folder, as to data on another disk. */
  links: string[];
}

/** Each costs a mount. The folder that so many lead to is better named in the settings. */
const MOST_LINKS = 100;

export function survey(folder: string): Survey {
  const entries = ifReachable(() => readdirSync(folder, { withFileTypes: true })) ?? [];
  // A folder called .env is a virtual environment.
  const secrets = entries.filter(
    (one) => one.name === ".git" || (/^\.env(rc$|\.|$)/.test(one.name) && !one.isDirectory()),
  );
  const links = entries.filter((one) => one.isSymbolicLink());
  const paths = (found: typeof entries): string[] => found.map(({ name }) => join(folder, name));
  return { secrets: paths(secrets), links: links.length > MOST_LINKS ? [] : paths(links) };
}
