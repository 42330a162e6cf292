// One scratch user, to whom faults are done, and the count of what was done and found.
import { mkdirSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { hasEnded, procFile } from "../../src/system/processes/proc";
import { waitUntil } from "../../src/system/wait";
import { Bench } from "../bench/bench";

export interface Tally {
  counts: Record<string, number>;
  violations: string[];
}

export interface Chaos {
  executable: string;
  random(): number;
  tally: Tally;
}

export interface Outcome {
  code: number;
  killed: boolean;
  stdout: string;
  stderr: string;
}

/** Writes a command's stdin, piece by piece. */
export type Feed = () => Iterable<string>;

/** A command that takes longer than this has hung. */
export const HUNG_MS = 60_000;

export function pick<T>({ random }: Chaos, choices: readonly T[]): T {
  return choices[Math.floor(random() * choices.length)] as T;
}

function trickle(pieces: Iterable<string>): ReadableStream<Uint8Array> {
  const iterator = pieces[Symbol.iterator]();
  return new ReadableStream({
    async pull(controller) {
      await Bun.sleep(2);
      const { done, value } = iterator.next();
      if (done) controller.close();
      else controller.enqueue(Buffer.from(value));
    },
  });
}

export class World extends Bench {
  /** What was last done, to name in a violation. */
  doing = "";

  /** With `diskBytes`, all of the user's files lie on a disk of that size, which needs a mount namespace. */
  constructor(
    readonly chaos: Chaos,
    diskBytes?: number,
  ) {
    super();
    if (diskBytes) {
      this.exec(["mount", "-t", "tmpfs", "-o", `size=${diskBytes}`, "none", this.root]);
      this.defer(() => void Bun.spawnSync(["umount", "--lazy", this.root]));
      this.write({ "trialbook.yaml": "name: chaos\n" });
    }
    for (const dir of [this.env.HOME, join(this.root, "tmp")]) mkdirSync(dir);
    Object.assign(this.env, { TMPDIR: join(this.root, "tmp") });
    this.defer(() => {
      for (const { pid } of this.processes()) this.signal(pid, "SIGKILL");
    });
  }

  count(what: string, by = 1): void {
    const { counts } = this.chaos.tally;
    counts[what] = (counts[what] ?? 0) + by;
  }

  check(holds: unknown, violation: string): void {
    if (!holds) this.chaos.tally.violations.push(`${this.doing}: ${violation}`.slice(0, 1000));
  }

  start(args: string[], feed?: Feed): { child: Bun.Subprocess; said: { stdout: string }; done: Promise<Outcome> } {
    const child = Bun.spawn([this.chaos.executable, ...args], {
      cwd: this.project,
      env: this.env,
      stdio: [feed ? trickle(feed()) : "ignore", "pipe", "pipe"],
    });
    const watch = setTimeout(() => {
      this.check(false, `${args.join(" ")} hung`);
      child.kill("SIGKILL");
    }, HUNG_MS);
    const said = { stdout: "", stderr: "" };
    const reading = (["stdout", "stderr"] as const).map(async (name) => {
      for await (const text of child[name].pipeThrough(new TextDecoderStream())) said[name] += text;
    });
    const done = Promise.all([child.exited, ...reading]).then(([code]) => {
      clearTimeout(watch);
      return { code, killed: child.signalCode === "SIGKILL", ...said };
    });
    return { child, said, done };
  }

  /** Runs a command that must succeed. */
  async succeed(args: string[], feed?: Feed): Promise<Outcome> {
    const outcome = await this.start(args, feed).done;
    this.check(outcome.code === 0, `${args.join(" ")} exited with ${outcome.code}: ${outcome.stderr.slice(-500)}`);
    return outcome;
  }

  /** Undefined, and a violation, if the command fails. */
  async read<T>(args: string[]): Promise<T | undefined> {
    const { code, stdout } = await this.succeed([...args, "--json"]);
    return code === 0 ? JSON.parse(stdout) : undefined;
  }

  /** What this world's commands started: each such process has the scratch folder in its arguments or environment. */
  processes(): { pid: number; argv: string[] }[] {
    return readdirSync("/proc")
      .filter((pid) => /^\d+$/.test(pid))
      .filter((pid) => (procFile(`${pid}/environ`) + procFile(`${pid}/cmdline`)).includes(`${this.root}/`))
      .map((pid) => ({ pid: Number(pid), argv: procFile(`${pid}/cmdline`).split("\0") }));
  }

  /** False if it had ended already. */
  signal(pid: number, signal: NodeJS.Signals): boolean {
    try {
      return !hasEnded(pid) && process.kill(pid, signal);
    } catch {
      return false;
    }
  }

  /** Resolves once it stands still, or with false if it has ended. */
  async pause(pid: number): Promise<boolean> {
    const isPaused = (): boolean => /^State:\s*T/m.test(procFile(`${pid}/status`));
    if (this.signal(pid, "SIGSTOP")) await waitUntil(() => isPaused() || hasEnded(pid), HUNG_MS, 1);
    return isPaused();
  }

  /** Checks that no process is left. One that is changing its program cannot be recognised, so one look is too few. */
  async settle(withinMs = 20_000): Promise<void> {
    let quiet = 0;
    const isSettled = (): boolean => {
      quiet = this.processes().length === 0 ? quiet + 1 : 0;
      return quiet === 3;
    };
    if (await waitUntil(isSettled, withinMs, 10)) return;
    for (const { pid, argv } of this.processes()) {
      this.check(false, `a process is left: ${argv.join(" ")}`);
      this.signal(pid, "SIGKILL");
    }
  }
}
