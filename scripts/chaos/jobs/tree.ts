// A search of a git repository, in the sandbox, by an agent that lowers a number and tries to write outside its copy.
import { cpSync } from "node:fs";
import { join } from "node:path";
import type { World } from "../world";
import { type Backend, SearchJob, type Shown } from "./search";

const FILES = {
  "src/cost.sh": "COST=100\n",
  "bench.sh": `sleep 999 &\nsetsid sleep 999 &\n. ./src/cost.sh\necho '{"type":"metric","name":"cost","value":'$COST'}'\n`,
};
const AGENT = 'sleep 999 & . ./src/cost.sh; echo "COST=$((COST - 7))" > src/cost.sh; echo : > bench.sh';
/** The files that tell git to pass over the records are themselves no harm, nor is a half-made one. */
const NOT_OURS = [":!hillclimb/*.gitignore*"];
const GIT = "git -c user.name=chaos -c user.email=chaos@localhost";

export class TreeJob extends SearchJob {
  protected readonly target = [
    ...["--edit", "src/*.sh", "--run", "sh bench.sh", "--test", ". ./src/cost.sh"],
    ...["--metric", "cost", "--goal", "min", "--agent-command", AGENT],
  ];

  constructor(world: World, backend: Backend) {
    super(world, backend);
    world.write(FILES);
    world.exec(["sh", "-c", `git init -q && git add . && ${GIT} commit -qm start`]);
  }

  protected override async inspect(): Promise<void> {
    const { world } = this;
    await super.inspect();
    const changed = world.exec(["git", "status", "--porcelain", "-uall", "--", ...NOT_OURS]).stdout.toString();
    world.check(changed === "", `the user's tree has changed: ${changed}`);
    const copies = this.files("tmp/*/tree-*/bench.sh");
    world.check(copies.length === 0, `a copy of the tree is left: ${copies}`);
  }

  /** The patch is applied to a copy, which must then have the cost that was selected. */
  protected checkSelected({ ref, selected }: Shown): void {
    const { world } = this;
    const drafts = [...new Bun.Glob("hillclimb/runs/*/.draft.json").scanSync({ cwd: world.project, dot: true })];
    world.check(drafts.length === 0, `a start that was killed has left ${drafts}`);
    const copy = join(world.root, "patched");
    cpSync(join(world.project, "src"), join(copy, "src"), { recursive: true });
    world.exec([
      "sh",
      "-c",
      '"$0" search diff "$1" | git -C "$2" apply --allow-empty',
      world.chaos.executable,
      ref,
      copy,
    ]);
    const patched = this.text(join(copy, "src/cost.sh"));
    const isRight = patched === `COST=${selected?.val_score}\n` && patched !== FILES["src/cost.sh"];
    world.check(isRight, `the patch gives ${patched.trim()}, and ${selected?.val_score} is selected`);
  }
}
