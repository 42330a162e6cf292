// A small repository that is no project. Its benchmark adds up two numbers in src/, and its test wants neither negative.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Sandbox } from "../../support/sandbox";

export const metricLine = (value: string) =>
  `echo "{\\"type\\":\\"metric\\",\\"name\\":\\"cost\\",\\"value\\":${value}}"`;

const FILES = {
  "src/a.sh": "# The first part.\n#\n#\n#\n#\nA=5\n",
  "src/b.sh": "B=4\n",
  "bench.sh": `. ./src/a.sh\n. ./src/b.sh\n${metricLine("$((A + B))")}\n`,
  "check.sh": ". ./src/a.sh\n. ./src/b.sh\necho checking $A and $B\n[ $A -ge 0 ] && [ $B -ge 0 ]\n",
  ".gitignore": "data/\n*.log\n",
};

export class Repo extends Sandbox {
  readonly dir = join(this.root, "repo");

  constructor(files: Record<string, string | Uint8Array> = {}, { git = true } = {}) {
    super();
    this.edit({ ...FILES, ...files });
    if (!git) return;
    this.git("init", "-q", "-b", "main");
    this.commit();
  }

  edit(files: Record<string, string | Uint8Array>) {
    this.write(files, this.dir);
  }

  read(path: string) {
    return readFileSync(join(this.dir, path), "utf8");
  }

  git(...args: string[]) {
    const identity = ["-c", "user.name=T", "-c", "user.email=t@example.org"];
    const { stdout, stderr, success } = Bun.spawnSync(["git", ...identity, ...args], { cwd: this.dir, env: this.env });
    if (!success) throw new Error(`git ${args.join(" ")}: ${stderr}`);
    return stdout.toString();
  }

  commit() {
    this.git("add", "-A");
    this.git("commit", "-qm", "Work");
  }

  override start(args: string[], options = {}) {
    return super.start(args, { cwd: this.dir, ...options });
  }

  /** The words of a search whose agent runs one step for each candidate. A later flag wins over an earlier one. */
  searching(steps: string[], ...flags: string[]) {
    const cases = steps.map((step, index) => `c${String(index + 1).padStart(3, "0")}) ${step}\n;;`);
    return [
      ...["search", "start", "--run", "sh bench.sh", "--test", "sh check.sh", "--metric", "cost", "--goal", "min"],
      ...["--agent-command", `case $TRIALBOOK_CANDIDATE in ${cases.join(" ")} esac`],
      ...[
        "--max-evaluations",
        String(steps.length),
        ...(flags.includes("--edit") ? [] : ["--edit", "src/*.sh"]),
        ...flags,
      ],
    ];
  }

  /** A file of the newest search. */
  record(path: string) {
    const [found] = [...new Bun.Glob(`hillclimb/runs/*/searches/*/${path}`).scanSync({ cwd: this.dir, dot: true })]
      .sort()
      .reverse();
    return join(this.dir, found as string);
  }
}
