// A temporary user: a project, a home, a cache and a config of its own, and the real executable to use on them.
import {
  chmodSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { cleanUp } from "./cleanup";
import { until } from "./until";

export const executable = join(process.env.TEST_ROOT as string, "trialbook");

interface RunOptions {
  cwd?: string;
  env?: Record<string, string | undefined>;
  stdin?: string;
}

export class Sandbox {
  readonly root = mkdtempSync(join(process.env.TEST_ROOT as string, "s-"));
  readonly project = join(this.root, "project");
  readonly home = join(this.root, "store");
  readonly env: Record<string, string | undefined> = {
    PATH: "/usr/local/bin:/usr/bin:/bin",
    HOME: join(this.root, "user"),
    TMPDIR: join(this.root, "tmp"),
    LANG: "C.UTF-8",
    ADB_HOME: this.home,
    TRIALBOOK_TOKEN: "token-for-these-tests",
  };

  constructor() {
    for (const dir of [this.env.HOME, this.env.TMPDIR]) mkdirSync(dir as string);
    this.write({ "trialbook.yaml": "name: lab\n" });
    cleanUp(() => rmSync(this.root, { recursive: true, force: true, maxRetries: 3 }));
  }

  /** Writes files under the project. A `.sh` file is made executable. */
  write(files: Record<string, string | Uint8Array>, under = this.project) {
    for (const [name, content] of Object.entries(files)) {
      const path = join(under, name);
      mkdirSync(dirname(path), { recursive: true });
      writeFileSync(path, content);
      if (name.endsWith(".sh")) chmodSync(path, 0o755);
    }
  }

  /** Writes an experiment whose run.sh is `script`. A `workload` of null makes it plain. Returns its folder. */
  experiment(
    id: string,
    script: string,
    workload: string | null = "",
    files: Record<string, string | Uint8Array> = {},
  ) {
    const dir = join(this.project, "experiments", id);
    const metadata = `schema: expledger/v1\nid: ${JSON.stringify(id)}\ntitle: A test\ncreated_at: 2026-01-01T00:00:00Z\n`;
    const frozen = workload === null ? {} : { "workload.yaml": workload };
    this.write({ "experiment.yaml": metadata, "run.sh": `#!/bin/sh\n${script}\n`, ...frozen, ...files }, dir);
    return dir;
  }

  /** A PATH that has `bun` too. From npm, Bun's own file has another name. */
  pathWithBun() {
    const bin = mkdtempSync(join(this.root, "bin-"));
    symlinkSync(process.execPath, join(bin, "bun"));
    return `${bin}:${this.env.PATH}`;
  }

  /** Starts any program, which is ended after the test. `output` fills as it prints. */
  spawn(command: string[], { cwd = this.project, env, stdin }: RunOptions = {}) {
    const child = Bun.spawn(command, {
      cwd,
      env: { ...this.env, ...env },
      stdio: [stdin === undefined ? "ignore" : new Blob([stdin]), "pipe", "pipe"],
    });
    const output = { stdout: "", stderr: "" };
    const reading = (["stdout", "stderr"] as const).map(async (name) => {
      for await (const text of child[name].pipeThrough(new TextDecoderStream())) output[name] += text;
    });
    cleanUp(async () => {
      child.kill("SIGKILL");
      await child.exited;
    });
    const done = Promise.all([child.exited, ...reading]).then(([code]) => ({ code, ...output }));
    return { child, output, done };
  }

  start(args: string[], options?: RunOptions) {
    return this.spawn([executable, ...args], options);
  }

  /** Runs the executable to its end. */
  cli(args: string[], options?: RunOptions) {
    return this.start(args, options).done;
  }

  /** Runs the executable, and throws unless it succeeds. */
  async ok(args: string[], options?: RunOptions) {
    const result = await this.cli(args, options);
    if (result.code !== 0) throw new Error(`trialbook ${args.join(" ")} exited with ${result.code}:\n${result.stderr}`);
    return result;
  }

  async json(args: string[], options?: RunOptions) {
    return JSON.parse((await this.ok([...args, "--json"], options)).stdout);
  }

  /** The runs on disk, read without the product's help, oldest first. */
  stored() {
    const paths = [...new Bun.Glob("store/runs/*/*/run.json").scanSync(this.root)];
    return paths.map((path) => storedRun(dirname(join(this.root, path)))).sort((a, b) => (a.id < b.id ? -1 : 1));
  }

  /** Runs an experiment, and returns the command's result with the newest run. */
  async run(id: string, args: string[] = [], options?: RunOptions) {
    const result = await this.cli(["run", id, ...args], options);
    const run = this.stored().at(-1);
    if (!run) throw new Error(`no run was recorded:\n${result.stderr}`);
    return { ...result, ...run };
  }

  /** Waits for a run to print `line`, and returns that run. */
  printed(line: string) {
    return until(() => this.stored().findLast((run) => run.lines().includes(line)));
  }

  /** Starts the server on a free port. `get` sends no token; `post` does. */
  async serve(args: string[] = [], options?: RunOptions) {
    const server = this.start(["serve", "--port", "0", "--no-open", ...args], options);
    const link = await until(() => /^http\S+(?=\n)/.exec(server.output.stdout)?.[0]);
    const url = link.replace(/\/\?.*/, "");
    const get = (path: string, init?: RequestInit) => fetch(url + path, { redirect: "manual", ...init });
    const post = (path: string, body?: unknown) =>
      get(path, {
        method: "POST",
        headers: { authorization: `Bearer ${this.env.TRIALBOOK_TOKEN}`, "content-type": "application/json" },
        body: body === undefined ? undefined : JSON.stringify(body),
      });
    const api = async (path: string) => {
      const response = await get(`/api/v1${path}`);
      if (!response.ok) throw new Error(`${path} gave ${response.status}: ${await response.text()}`);
      return response.json();
    };
    return { ...server, link, url, get, post, api };
  }
}

export function storedRun(dir: string) {
  const chunks = () =>
    readdirSync(dir)
      .filter((name) => name.startsWith("events-"))
      .sort();
  const text = () =>
    chunks()
      .map((name) => readFileSync(join(dir, name), "utf8"))
      .join("");
  const envelopes = () =>
    text()
      .split("\n")
      .slice(0, -1)
      .map((line) => JSON.parse(line));
  const events = (type?: string) =>
    envelopes()
      .map(({ event }) => event)
      .filter((event) => !type || event.type === type);
  const record = () => JSON.parse(readFileSync(join(dir, "run.json"), "utf8"));
  const lines = (stream = "stdout") =>
    events(stream)
      .filter((event) => !event.partial)
      .map((event) => event.line);
  return { id: dir.slice(-26), dir, chunks, text, envelopes, events, record, lines };
}

/** A shell line that prints these events. */
export function printing(...events: object[]) {
  return `cat <<'EVENTS'\n${events.map((event) => JSON.stringify(event)).join("\n")}\nEVENTS`;
}

/** A shell line that waits until the test writes this file into the project. */
export function waitingFor(file: string) {
  return `until [ -e "$TRIALBOOK_PROJECT_DIR/${file}" ]; do sleep 0.02; done`;
}
