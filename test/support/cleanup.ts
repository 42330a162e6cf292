const cleanups: (() => unknown)[] = [];

/** Runs after the current test, newest first, whether it passed or not. */
export function cleanUp(action: () => unknown) {
  cleanups.push(action);
}

export async function runCleanups() {
  await using stack = new AsyncDisposableStack();
  for (const action of cleanups.splice(0)) stack.defer(async () => void (await action()));
}
