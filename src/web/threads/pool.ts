// The server's threads, as the listening one sees them: one that holds the index, and a few that make replies.
import type { IndexThread } from "../../query/index/thread";
import { ThreadLine } from "../../system/threads/line";
import { startThread, type ThreadRole } from "../../system/threads/start";
import { abandon, isTaken, newTicket, type Ticket } from "../../system/threads/ticket";
import type { Listener, PageThread, Site } from "./page-thread";
import { MAX_BODY_BYTES, type Relayed, type Reply } from "./relay";

const MOST_PAGE_THREADS = 3;
/** The first thread has the fullest cache, so a request waits this long for a busy thread before the next may take it. */
const PATIENCE_MS = 100;

interface Answered {
  reply: Reply;
  thread: ThreadLine<PageThread>;
}

function piecesOf(thread: ThreadLine<PageThread>, stream: number): ReadableStream {
  const drop = (): Promise<void> => thread.call("drop", stream);
  return new ReadableStream({
    async pull(controller) {
      const piece = await thread.call("pull", stream).catch(async (error: unknown) => {
        await drop();
        throw error;
      });
      if (piece !== undefined) return controller.enqueue(piece);
      controller.close();
      await drop();
    },
    cancel: drop,
  });
}

function responseOf({ reply: { body, ...init }, thread }: Answered): Response {
  if ("file" in body) return new Response(Bun.file(body.file), init);
  if ("stream" in body) return new Response(piecesOf(thread, body.stream), init);
  return new Response(body.bytes.byteLength > 0 ? body.bytes : null, init);
}

export class ThreadPool implements Disposable {
  /** Settles once requests can be answered. */
  readonly ready: Promise<unknown>;
  private readonly workers: Worker[] = [];
  private readonly index: ThreadLine<IndexThread>;
  private readonly pages: Promise<ThreadLine<PageThread>>[] = [];

  constructor(
    private readonly site: Site,
    private readonly listener: Listener,
  ) {
    this.index = new ThreadLine(this.startThread("index"));
    this.ready = Promise.all([this.index.call("open", site.root, site.env), this.pageThread(0)]);
  }

  async respond(request: Request, url: string): Promise<Response> {
    const { method, headers, signal } = request;
    const ticket = newTicket();
    const reads = method === "GET" || method === "HEAD";
    // A write is finished, whoever waits for it.
    if (reads) signal.addEventListener("abort", () => abandon(ticket));
    // The app refuses a body that is too long by its stated length.
    const hasBody = !reads && !(Number(headers.get("content-length")) > MAX_BODY_BYTES);
    const body = hasBody ? await request.arrayBuffer() : undefined;
    const answered = Promise.withResolvers<Answered>();
    void this.offer({ url, method, headers: [...headers], body }, ticket, 0, answered);
    const response = responseOf(await answered.promise);
    if (signal.aborted) await response.body?.cancel();
    return response;
  }

  [Symbol.dispose](): void {
    for (const worker of this.workers) worker.terminate();
  }

  private async offer(asked: Relayed, ticket: Ticket, at: number, to: PromiseWithResolvers<Answered>): Promise<void> {
    let timer: Timer | undefined;
    try {
      const thread = await this.pageThread(at);
      const passOn = (): unknown => isTaken(ticket) || this.offer(asked, ticket, at + 1, to);
      if (at + 1 < MOST_PAGE_THREADS) timer = setTimeout(passOn, PATIENCE_MS);
      const reply = await thread.call("respond", asked, ticket);
      if (reply) to.resolve({ reply, thread });
    } catch (error) {
      to.reject(error);
    } finally {
      clearTimeout(timer);
    }
  }

  /** Started when it is first needed. */
  private pageThread(at: number): Promise<ThreadLine<PageThread>> {
    const open = async (): Promise<ThreadLine<PageThread>> => {
      const thread = new ThreadLine<PageThread>(this.startThread("pages"), this.listener);
      const { port1, port2 } = new MessageChannel();
      await Promise.all([this.index.call("connect", port1), thread.call("open", this.site, port2)]);
      return thread;
    };
    this.pages[at] ??= open();
    return this.pages[at];
  }

  private startThread(role: ThreadRole): Worker {
    const worker = startThread(role);
    this.workers.push(worker);
    return worker;
  }
}
