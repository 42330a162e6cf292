// A search by the mutate agent, on a problem whose solution prints its own score.
import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import type { World } from "../world";
import { type Backend, SEARCHES, SearchJob, type Shown } from "./search";

const BASELINE = "echo 10.5\n";

export class ProblemJob extends SearchJob {
  protected readonly target = ["p"];

  constructor(world: World, backend: Backend) {
    super(world, backend);
    world.write({
      "hillclimb/problems/p/problem.yaml":
        "metric: points\nhigher_is_better: true\nsolution: solution.sh\nbaseline: base.sh\n",
      "hillclimb/problems/p/description.md": "Print a high number.\n",
      "hillclimb/problems/p/base.sh": BASELINE,
      "hillclimb/problems/p/verifier.sh":
        '#!/bin/sh\nset -e\nsleep 999 &\ncp solution.sh submission.csv\nsh solution.sh > "$HILLCLIMB_RESULT"\n',
    });
  }

  protected override async inspect(): Promise<void> {
    const { world } = this;
    await super.inspect();
    for (const best of new Set(this.files(`${SEARCHES}/best/*`).map(dirname))) {
      const [solution, output] = [this.text(`${best}/solution.sh`), this.text(`${best}/submission.csv`)];
      // Until the baseline has been scored, best/ holds its solution alone.
      const isUnscored = solution === BASELINE && !existsSync(`${best}/submission.csv`);
      world.check(isUnscored || solution === output, `${best} is mixed: "${solution}" beside "${output}"`);
    }
  }

  protected checkSelected({ ref, selected }: Shown): void {
    const { world } = this;
    for (const name of ["solution.sh", "submission.csv"]) {
      const best = this.text(join(world.project, "hillclimb/runs", ref.replace("/", "/searches/"), "best", name));
      world.check(Number(best.slice(5)) === selected?.val_score, `best/${name} is "${best}", not the selected one`);
    }
  }
}
