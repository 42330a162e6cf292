// How an engine leaves its search.
import type { StatusRecord } from "../records/records";

export interface Ending {
  state: Exclude<StatusRecord["state"], "running">;
  reason: string | null;
  retryAt?: Date;
  /** True if the search is to go on by itself at `retryAt`. */
  waiting?: boolean;
}
