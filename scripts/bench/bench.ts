// What a suite measures with: a scratch project and home, the executable, timers and the table's rows.
import { chmodSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { settlesWithin } from "../../src/system/wait";
import { executablePath } from "../build";

export interface Row {
  work: string;
  value: number;
  unit: string;
  /** The most that `value` may be. */
  target?: number;
  /** A floor or a peer, measured in the same run and in the same unit. */
  beside?: [name: string, value: number];
}

export interface Server {
  url: string;
  pid: number;
  /** The body of a GET. Throws unless it succeeds. */
  get(path: string): Promise<string>;
  stop(): Promise<void>;
}

export function median(values: number[]): number {
  return values.toSorted((a, b) => a - b)[values.length >> 1] as number;
}

/** The median, in milliseconds, of `times` calls. */
export async function timed(times: number, work: (turn: number) => unknown): Promise<number> {
  const taken: number[] = [];
  for (let turn = 0; turn < times; turn++) {
    const start = performance.now();
    await work(turn);
    taken.push(performance.now() - start);
  }
  return median(taken);
}

/** A live process's resident memory in MB: now, or with "VmHWM" at its peak. */
export function residentMb(pid: number, field: "VmRSS" | "VmHWM" = "VmRSS"): number {
  return (
    (Number(new RegExp(`${field}:\\s*(\\d+)`).exec(readFileSync(`/proc/${pid}/status`, "utf8"))?.[1]) * 1024) / 1e6
  );
}

const CLOCK_TICKS_A_SECOND = 100;

/** The processor time that a live process has used, in all its threads. */
export function cpuMs(pid: number): number {
  const fields = readFileSync(`/proc/${pid}/stat`, "utf8").split(") ")[1]?.split(" ") ?? [];
  return ((Number(fields[11]) + Number(fields[12])) * 1000) / CLOCK_TICKS_A_SECOND;
}

/** The longest that the server takes over a ping, in milliseconds, while `work` goes on. */
export async function slowestPing(server: Server, work: Promise<unknown>): Promise<number> {
  let slowest = 0;
  do slowest = Math.max(slowest, await timed(1, () => server.get("/api/ping")));
  while (!(await settlesWithin(work, 10)));
  return slowest;
}

export class Bench extends AsyncDisposableStack {
  readonly root = mkdtempSync(join(tmpdir(), "trialbook-bench-"));
  readonly project = join(this.root, "project");
  readonly home = join(this.root, "store");
  readonly env = {
    PATH: process.env.PATH,
    HOME: join(this.root, "user"),
    ADB_HOME: this.home,
    TRIALBOOK_TOKEN: "token-for-the-bench",
  };

  constructor() {
    super();
    this.defer(() => rmSync(this.root, { recursive: true, force: true }));
    this.write({ "trialbook.yaml": "name: bench\n" });
  }

  /** Writes files under the project. A `.sh` file is made executable. */
  write(files: Record<string, string>): void {
    for (const [name, content] of Object.entries(files)) {
      const path = join(this.project, name);
      mkdirSync(dirname(path), { recursive: true });
      writeFileSync(path, content);
      if (name.endsWith(".sh")) chmodSync(path, 0o755);
    }
  }

  experiment(id: string, script: string, workload = ""): void {
    this.write({
      [`experiments/${id}/experiment.yaml`]: `schema: expledger/v1\nid: ${id}\ntitle: ${id}\ncreated_at: 2026-01-01T00:00:00Z\n`,
      [`experiments/${id}/workload.yaml`]: workload,
      [`experiments/${id}/run.sh`]: `#!/bin/sh\n${script}\n`,
    });
  }

  /** Runs a program in the project. Throws unless it succeeds. */
  exec(command: string[], env: Record<string, string> = {}): Bun.SyncSubprocess<"pipe", "pipe"> {
    const result = Bun.spawnSync(command, { cwd: this.project, env: { ...this.env, ...env } });
    if (!result.success) throw new Error(`${command.join(" ")} failed:\n${result.stderr}`);
    return result;
  }

  cli(...args: string[]): Bun.SyncSubprocess<"pipe", "pipe"> {
    return this.exec([executablePath, ...args]);
  }

  /** Starts a server that prints its address first; by default ours. */
  async serve(command = [executablePath, "serve", "--port", "0", "--no-open"]): Promise<Server> {
    const child = Bun.spawn(command, { cwd: this.project, env: this.env, stdio: ["ignore", "pipe", "ignore"] });
    const stop = async (): Promise<void> => {
      child.kill();
      await child.exited;
    };
    this.defer(stop);
    const { value } = await child.stdout.getReader().read();
    const url = new URL(new TextDecoder().decode(value).trim()).origin;
    const get = async (path: string): Promise<string> => {
      const response = await fetch(url + path);
      if (!response.ok) throw new Error(`${path} gave ${response.status}: ${await response.text()}`);
      return response.text();
    };
    return { url, pid: child.pid, get, stop };
  }

  row({ work, value, unit, target, beside }: Row): void {
    const show = (number: number): string => `${Number(number.toPrecision(3)).toLocaleString("en-US")} ${unit}`;
    const goal = target === undefined ? "" : `${show(target)}${value > target ? ", **missed**" : ""}`;
    const other = beside ? `${beside[0]}: ${show(beside[1])} | ${Number((value / beside[1]).toPrecision(2))}×` : " | ";
    console.log(`| ${work} | ${show(value)} | ${goal} | ${other} |`);
  }
}
