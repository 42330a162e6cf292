// Which of a job's processes get Ctrl-C and Slurm's warning.
import { expect } from "bun:test";
import { mkdirSync, readdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { testIf, testWith } from "../support/needs";
import { executable, Sandbox } from "../support/sandbox";
import { SAVES_ON_INTERRUPT, SAVES_ON_USR1 } from "../support/savers";
import { standInForSlurm } from "../support/slurm";

const test = testWith("python3");
const TIDYING_BASH = "#!/bin/bash\ntrap 'echo tidied' EXIT\n";

async function interrupted(files: Record<string, string>) {
  const box = new Sandbox();
  box.experiment("e", "", "grace: 60s", { "t.py": SAVES_ON_INTERRUPT, ...files });
  const runner = box.start(["run", "e"]);
  const run = await box.printed("ready");
  runner.child.kill("SIGINT");
  expect([(await runner.done).code, run.record().phase]).toEqual([130, "interrupted"]);
  expect(run.record().duration_s).toBeLessThan(60);
  return run.lines().slice(1);
}

for (const [where, script, after] of [
  ["beside a process that ignores it", "#!/bin/sh\nsleep 999 &\npython3 t.py", []],
  ["under a launcher that would pass it on", "#!/bin/sh\nexec timeout 999 python3 t.py", []],
  ["under a bash that tidies up", `${TIDYING_BASH}python3 t.py`, ["tidied"]],
] as const) {
  test(`Ctrl-C is one KeyboardInterrupt ${where}`, async () => {
    expect(await interrupted({ "run.sh": script })).toEqual(["saved", ...after]);
  });
}

test("Ctrl-C is a KeyboardInterrupt though a worker handles TERM, as PyTorch's do", async () => {
  const worker = `import subprocess as s
s.Popen(["sh", "-c", "trap exit TERM; echo; while :; do sleep 0.05; done"], stdout=-1).stdout.readline()\n`;
  const files = { "run.sh": "#!/bin/sh\npython3 t.py", "t.py": worker + SAVES_ON_INTERRUPT };
  expect(await interrupted(files)).toEqual(["saved"]);
});

test("Ctrl-C is TERM for a script that traps it", async () => {
  const script = `${TIDYING_BASH}trap 'echo terminated; exit' TERM\npython3 t.py`;
  expect(await interrupted({ "run.sh": script })).toEqual(["terminated", "tidied"]);
});

async function warned(script: string) {
  const box = new Sandbox();
  const slurm = standInForSlurm(box);
  box.experiment("e", "", "", { "run.sh": script, "t.py": SAVES_ON_USR1 });
  await box.ok(["run", "e", "--on", "slurm"]);
  const task = slurm.runTask(1, 0);
  const run = await box.printed("ready");
  process.kill(run.record().owner.pid, "SIGUSR1");
  await task;
  expect(run.record().phase).toBe("interrupted");
  return run.lines().slice(1);
}

test("Slurm's warning goes to the script, and not to its bash or its forked workers", async () => {
  expect(await warned(`${TIDYING_BASH}python3 t.py`)).toEqual(["saving", "saved", "tidied"]);
});

test("Slurm's warning goes to a bash whose own trap is the only handler", async () => {
  const script = `${TIDYING_BASH}trap 'echo saved; exit' USR1\necho ready; sleep 999 & wait`;
  expect(await warned(script)).toEqual(["saved", "tidied"]);
});

testIf(Bun.spawnSync(["unshare", "-rm", "true"]).success, "mount namespaces")("mkfifo is found on PATH", async () => {
  const box = new Sandbox();
  const [moved, bare] = [join(box.root, "moved"), join(box.root, "bare")];
  for (const folder of [moved, bare]) mkdirSync(folder);
  for (const name of readdirSync("/usr/bin")) if (name !== "mkfifo") symlinkSync(join(moved, name), join(bare, name));
  const script = `mount --bind /usr/bin ${moved} && mount --bind ${bare} /usr/bin && PATH=${moved} "$0" exec -- echo hello`;
  expect((await box.spawn(["unshare", "-rm", "sh", "-c", script, executable]).done).stdout).toBe("hello\n");
});
