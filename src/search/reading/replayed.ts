// What is worked out from a search's journal, kept so that a page that polls replays only the journals that have changed.

import { LRUCache } from "lru-cache";
import { Journal } from "../records/journal";
import type { SearchRecord } from "../records/records";
import { refOf } from "../records/records";
import type { Searches } from "../store/open";

export function replayed<T>(
  max: number,
  derive: (search: SearchRecord, journal: Journal) => T,
): (searches: Searches, search: SearchRecord) => T {
  let kept: LRUCache<string, { stamp: string; value: T }> | undefined;
  return ({ store, config }, search) => {
    kept ??= new LRUCache({ max });
    const key = [config.runsDir, config.backend, refOf(search), search.search_uid].join("\0");
    const stamp = store.journalStamp(search);
    const known = kept.get(key);
    if (known?.stamp === stamp) return known.value;
    const value = derive(search, new Journal(store, search));
    kept.set(key, { stamp, value });
    return value;
  };
}
