// A job under a real shell on a pseudo-terminal.
import { expect } from "bun:test";
import { readFileSync } from "node:fs";
import { testWith } from "../support/needs";
import { Sandbox } from "../support/sandbox";
import { openShell } from "../support/terminal";
import { isRunning, until } from "../support/until";

const test = testWith("python3");
const [CTRL_C, CTRL_Z] = ["\x03", "\x1a"];

/** A shell that is caught in vfork does not stop itself: it waits, in the state D, for its child that did. */
function isPaused(pid: number): boolean {
  const state = /^State:\s*(\w)/m.exec(readFileSync(`/proc/${pid}/status`, "utf8"))?.[1];
  if (state !== "D") return state === "T";
  const children = readFileSync(`/proc/${pid}/task/${pid}/children`, "utf8").match(/\d+/g) ?? [];
  return children.map(Number).some(isPaused);
}

async function started(command: string, files: Record<string, string> = {}, box = new Sandbox()) {
  box.write(files);
  const shell = await openShell(box);
  shell.type(`${command}\n`);
  return { box, shell };
}

test("under exec, Ctrl-C gives a script that handles TERM that signal alone", async () => {
  const train = `import signal, sys, time
signal.signal(signal.SIGTERM, lambda *_: sys.exit(print("saved")))
print("ready"); time.sleep(999)`;
  const { box, shell } = await started("trialbook exec -- python3 train.py", { "train.py": train });
  await shell.shows("ready");
  shell.type(CTRL_C);
  await shell.shows("[exit 130]");
  expect([box.stored()[0].lines(), box.stored()[0].lines("stderr")]).toEqual([["ready", "saved"], []]);
});

test("Ctrl-Z pauses a job that reads the terminal, the shell gets what is typed, and fg goes on", async () => {
  const job = '#!/bin/sh\necho $$ > pid; while read -r line; do echo "got $line"; done';
  const { box, shell } = await started("trialbook exec -- ./job.sh", { "job.sh": job });
  shell.type("one\n");
  await shell.shows("got one");
  shell.type(CTRL_Z);
  await shell.shows("[exit 148]");
  expect(isPaused(Number(readFileSync(`${box.project}/pid`, "utf8")))).toBe(true);
  shell.type("echo $((6 * 7))\n");
  await shell.shows("42\r\n");
  shell.type("fg\ntwo\n");
  await shell.shows("got two");
  shell.type("\x04");
  await shell.shows("[exit 0]");
  expect([box.stored()[0].record().phase, box.stored()[0].lines()]).toEqual(["completed", ["got one", "got two"]]);
});

test("Ctrl-Z pauses a frozen run, and its timeout with it", async () => {
  const box = new Sandbox();
  box.experiment(
    "e",
    'echo $$; echo ready; until [ -e "$TRIALBOOK_PROJECT_DIR/go" ]; do sleep 0.02; done',
    "timeout: 2s",
  );
  const { shell } = await started("trialbook run e", {}, box);
  await shell.shows("ready");
  shell.type(CTRL_Z);
  await shell.shows("[exit 148]");
  await until(() => isPaused(Number(box.stored()[0].lines()[0])));
  shell.type("sleep 2; touch go; fg\n");
  await shell.shows("[exit ");
  expect(box.stored()[0].record().phase).toBe("completed");
});

test("a job asks for a password on /dev/tty, and Ctrl-C after that still marks its run", async () => {
  const train = `import getpass, time
try: print("length", len(getpass.getpass())); time.sleep(999)
except KeyboardInterrupt: print("saved")`;
  const { box, shell } = await started("trialbook exec -- python3 t.py < /dev/null", { "t.py": train });
  await shell.shows("Password:");
  shell.type("hunter2\n");
  await shell.shows("length 7");
  shell.type(CTRL_C);
  await shell.shows("[exit 1]");
  expect(shell.screen()).not.toContain("hunter2");
  expect([box.stored()[0].record().phase, box.stored()[0].lines()]).toEqual(["interrupted", ["length 7", "saved"]]);
});

test("a job in the background that reads the terminal waits for fg", async () => {
  const { shell } = await started("set -b; trialbook exec -- sed 's/^/got /;q' &");
  await shell.shows("Stopped");
  shell.type("fg\none\n");
  await shell.shows("got one");
  await shell.shows("completed");
});

test("a job whose reader has gone ends as it would without us", async () => {
  const { box, shell } = await started("set -o pipefail; trialbook exec -- yes | head -1");
  await shell.shows("[exit 141]");
  expect(box.stored()[0].record().reason).toStartWith("ended by SIGPIPE");
});

test("a runner that is killed leaves nothing of a job on its terminal", async () => {
  const { box } = await started("trialbook exec -- env -i sh -c 'echo $$; echo ready; exec sleep 999'");
  const run = await box.printed("ready");
  process.kill(run.record().owner.pid, "SIGKILL");
  await until(() => !isRunning(Number(run.lines()[0])));
});

test("a breakpoint in a frozen run suggests --interactive, which gives it the terminal", async () => {
  const box = new Sandbox();
  box.experiment("e", "exec python3 t.py", "", { "t.py": "answer = 6\nbreakpoint()\nprint('after')" });
  expect((await box.run("e")).stderr).toContain("add --interactive");
  const { shell } = await started("trialbook run e --interactive", {}, box);
  await shell.shows("(Pdb) ");
  shell.type("p answer * 7\n");
  await shell.shows("42\r\n");
  shell.type("c\n");
  await shell.shows("[exit 0]");
  expect(box.stored()[1].record().phase).toBe("completed");
});
