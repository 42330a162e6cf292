import { loadSearchConfig, type SearchConfig } from "../settings/config";
import { FileStore } from "./files";
import { SqliteStore } from "./sqlite";
import type { DataStore } from "./store";

/** A project's searches: its settings, and the store that they name. */
export interface Searches extends Disposable {
  config: SearchConfig;
  store: DataStore;
}

export function openSearches(projectRoot: string): Searches {
  const config = loadSearchConfig(projectRoot);
  const store = config.backend === "sqlite" ? new SqliteStore(config.sqlitePath) : new FileStore(config.runsDir);
  return { config, store, [Symbol.dispose]: () => store[Symbol.dispose]() };
}
