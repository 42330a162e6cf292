// All that a thread keeps in memory to spare itself a second read. It has one bound, and what was used longest ago goes first.
import { LRUCache } from "lru-cache";
import { stringifyJson } from "./formats/json";

const MOST_CACHED_BYTES = 128e6;
/** The objects around a value. */
const ENTRY_BYTES = 500;

let kept: LRUCache<string, object> | undefined;
let caches = 0;

/** A size for plain data. */
export const bytesAsJson = (value: object): number => 2 * stringifyJson(value).length;

/** One kind of value in it. Losing any of them must lose nothing but time. */
export class Cache<Value extends object> {
  private readonly prefix = `${caches++} `;

  /** `bytesOf` need only be rough. */
  constructor(private readonly bytesOf: (value: Value) => number) {}

  get(key: string): Value | undefined {
    return kept?.get(this.prefix + key) as Value | undefined;
  }

  /** Set a value again when it has grown. A huge one counts as half the bound, so that a page's small ones can stay beside it. */
  set(key: string, value: Value): Value {
    const size = Math.ceil(Math.min(MOST_CACHED_BYTES / 2, ENTRY_BYTES + key.length + this.bytesOf(value)));
    kept ??= new LRUCache({ maxSize: MOST_CACHED_BYTES });
    // The library does not weigh again a value that it holds.
    this.delete(key);
    kept.set(this.prefix + key, value, { size });
    return value;
  }

  delete(key: string): void {
    kept?.delete(this.prefix + key);
  }
}
