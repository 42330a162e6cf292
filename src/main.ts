#!/usr/bin/env -S bun --no-env-file --config=/dev/null
// The program, or one of the server's threads.

if (Bun.isMainThread) {
  const { main } = await import("./cli/program");
  // Not left to the event loop, which the server's threads keep alive.
  process.exit(await main(process.argv.slice(2)));
} else {
  const thread = process.argv.at(-1) === "index" ? import("./query/index/thread") : import("./web/threads/page-thread");
  (await thread).start(self as never);
}

export {};
