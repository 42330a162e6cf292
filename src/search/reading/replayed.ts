// What is worked out from a search's journal, kept so that a page that polls replays only the journals that have changed.

import { bytesAsJson, Cache } from "../../system/cache";
import { Journal } from "../records/journal";
import type { SearchRecord } from "../records/records";
import { refOf } from "../records/records";
import type { Searches } from "../store/open";

export function replayed<T>(
  derive: (search: SearchRecord, journal: Journal) => T,
): (searches: Searches, search: SearchRecord) => T {
  const kept = new Cache<{ stamp: string; value: T }>(bytesAsJson);
  return ({ store, config }, search) => {
    const key = [config.runsDir, config.backend, refOf(search), search.search_uid].join("\0");
    const stamp = store.journalStamp(search);
    const known = kept.get(key);
    if (known?.stamp === stamp) return known.value;
    const value = derive(search, new Journal(store, search));
    kept.set(key, { stamp, value });
    return value;
  };
}
