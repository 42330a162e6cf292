// A piece of work as several threads see it: whether one has taken it, and whether anyone still waits for it.
import { AsyncLocalStorage } from "node:async_hooks";
import { TrialbookError } from "../errors";

/** Shared memory, so that a thread in the middle of a long loop sees a change. */
export type Ticket = Int32Array<SharedArrayBuffer>;

const [TAKEN, ABANDONED] = [0, 1];

export const newTicket = (): Ticket => new Int32Array(new SharedArrayBuffer(8));

/** True for the first thread that asks, and for no other. */
export const take = (ticket: Ticket): boolean => Atomics.exchange(ticket, TAKEN, 1) === 0;

export const isTaken = (ticket: Ticket): boolean => Atomics.load(ticket, TAKEN) === 1;

export function abandon(ticket: Ticket): void {
  Atomics.store(ticket, ABANDONED, 1);
}

const current = new AsyncLocalStorage<Ticket | undefined>();

export const currentTicket = (): Ticket | undefined => current.getStore();

/** `work`, and all that it starts, is done for this ticket. Work whose outcome others share is done for none. */
export function workFor<T>(ticket: Ticket | undefined, work: () => T): T {
  return current.run(ticket, work);
}

export function isAbandoned(ticket = currentTicket()): boolean {
  return ticket !== undefined && Atomics.load(ticket, ABANDONED) === 1;
}

/** Long reads call this between their steps. */
export function stopIfAbandoned(ticket = currentTicket()): void {
  if (isAbandoned(ticket)) throw new TrialbookError("conflict", "the client has gone");
}
