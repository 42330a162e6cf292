// Calls between two threads. Arguments and answers are copied, and an error keeps its kind and its hint.
import { type Failure, failureOf, TrialbookError, toTrialbookError } from "../errors";

/** A worker, the thread that started one as that worker sees it, or an end of a MessageChannel. */
export interface Port {
  postMessage(message: unknown, transfer: Transferable[]): void;
  onmessage: ((event: MessageEvent) => void) | null;
}

type Functions = Record<string, (...args: never[]) => unknown>;

type Message =
  | { id: number; name: string; args: unknown[] }
  | { id: number; answer: unknown }
  | { id: number; failure: Failure; stack: string | undefined };

export class ThreadLine<Theirs extends Functions> {
  private readonly waiting = new Map<number, PromiseWithResolvers<never>>();
  private calls = 0;

  /** `ours` is what the other end may call. */
  constructor(
    private readonly port: Port,
    private readonly ours: Functions = {},
  ) {
    port.onmessage = ({ data }) => void this.receive(data);
  }

  /** A MessagePort among the arguments is handed over. */
  call<Name extends keyof Theirs & string>(
    name: Name,
    ...args: Parameters<Theirs[Name]>
  ): Promise<Awaited<ReturnType<Theirs[Name]>>> {
    const id = this.calls++;
    const ports = (args as unknown[]).filter((arg) => arg instanceof MessagePort);
    this.port.postMessage({ id, name, args }, ports);
    return this.waiting.getOrInsert(id, Promise.withResolvers()).promise;
  }

  private async receive(message: Message): Promise<void> {
    const { id } = message;
    if ("name" in message) return this.answer(id, message.name, message.args);
    const caller = this.waiting.get(id);
    this.waiting.delete(id);
    if ("answer" in message) return caller?.resolve(message.answer as never);
    const { code, message: text, hint } = message.failure;
    const cause = Object.assign(new Error(text), { stack: message.stack });
    caller?.reject(new TrialbookError(code, text, hint, { cause }));
  }

  private async answer(id: number, name: string, args: unknown[]): Promise<void> {
    try {
      this.port.postMessage({ id, answer: await this.ours[name]?.(...(args as never[])) }, []);
    } catch (error) {
      const { cause } = toTrialbookError(error);
      const stack = cause instanceof Error ? cause.stack : undefined;
      this.port.postMessage({ id, failure: failureOf(error), stack }, []);
    }
  }
}
