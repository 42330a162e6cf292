#!/usr/bin/env -S bun --no-env-file --config=/dev/null
// The program, or one of its threads.

if (Bun.isMainThread) {
  const { main } = await import("./cli/program");
  // Not left to the event loop, which the server's threads keep alive.
  process.exit(await main(process.argv.slice(2)));
} else {
  const roles = {
    index: () => import("./query/index/thread"),
    pages: () => import("./web/threads/page-thread"),
    scout: () => import("./query/index/scouts"),
  };
  // A message that comes while no one listens is lost.
  const early: MessageEvent[] = [];
  self.onmessage = (message) => early.push(message);
  (await roles[process.argv.at(-1) as keyof typeof roles]()).start(self as never);
  for (const message of early) self.onmessage(message);
}

export {};
