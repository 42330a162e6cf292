// What a run's `log` events of the level `warn` come to: each message once, with how often it was given.

import { clip } from "../../text/format";
import type { LogEvent } from "./vocabulary";

export interface Warning {
  message: string;
  count: number;
}

/** Of Trialbook's own messages, and as many of the workload's: a talkative workload must not crowd ours out. */
const MOST_LISTED = 20;
const LONGEST = 1000;
const FURTHER = "further warnings are in the run's log";

/** The event by which Trialbook says that something was dropped, ignored or could not be read. */
export function ownWarning(message: string): LogEvent {
  return { type: "log", level: "warn", message, by: "trialbook" };
}

export class Warnings {
  private readonly own = new Map<string, number>();
  private readonly workloads = new Map<string, number>();
  private further = 0;

  add({ message, by }: LogEvent): void {
    const counts = by === "trialbook" ? this.own : this.workloads;
    const key = clip(message, LONGEST);
    if (counts.size < MOST_LISTED || counts.has(key)) counts.set(key, (counts.get(key) ?? 0) + 1);
    else this.further++;
  }

  list(): Warning[] {
    const listed = [...this.own, ...this.workloads].map(([message, count]) => ({ message, count }));
    return this.further > 0 ? [...listed, { message: FURTHER, count: this.further }] : listed;
  }
}

export function describeWarning({ message, count }: Warning): string {
  return count > 1 ? `${message} (${count.toLocaleString("en-US")} times)` : message;
}
