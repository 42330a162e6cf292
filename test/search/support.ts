// A project with one small problem: the solution is a shell script, and what it prints is its score.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { statusOf } from "../../src/search/engine/ledger";
import { showSearch } from "../../src/search/reading/read";
import type { Candidate } from "../../src/search/records/candidate";
import { openSearches } from "../../src/search/store/open";
import { presence } from "../../src/system/ownership/liveness";
import { cleanUp } from "../support/cleanup";
import { Sandbox } from "../support/sandbox";
import { until } from "../support/until";

export const BACKENDS = ["files", "sqlite"] as const;

interface LabOptions {
  backend?: string;
  config?: string;
  /** More lines of problem.yaml. */
  problem?: string;
  baseline?: string;
  higher?: boolean;
}

export class Lab extends Sandbox {
  constructor({ backend = "files", config = "", problem = "", baseline = "echo 1", higher = true }: LabOptions = {}) {
    super();
    this.env.LAB = this.root;
    this.write({
      "hillclimb/config.yaml": `store: {backend: ${backend}}\n${config}`,
      "hillclimb/problems/p/problem.yaml": `metric: points\nhigher_is_better: ${higher}\nsolution: solution.sh\nbaseline: base.sh\n${problem}`,
      "hillclimb/problems/p/description.md": "Print a good number.\n",
      "hillclimb/problems/p/base.sh": `${baseline}\n`,
      "hillclimb/problems/p/verifier.sh": `#!/bin/sh
[ "\${PWD%/checks/evaluation}" = "$PWD" ] || exit 1
echo "$(echo "$PWD" | sed 's,.*/\\(c[0-9]*\\)/.*,\\1,') $HILLCLIMB_SPLIT $HILLCLIMB_REPLICATE_SEED" >> "$LAB/calls"
cp solution.sh submission.csv
sh solution.sh > "$HILLCLIMB_RESULT"\n`,
    });
    cleanUp(() => {
      using searches = this.open();
      for (const search of searches.store.searches().records) {
        const owner = statusOf(searches, search)?.owner;
        if (owner && presence(owner) === "alive" && owner.pid !== process.pid) process.kill(owner.pid, "SIGKILL");
      }
    });
  }

  open() {
    return openSearches(this.project);
  }

  /** An agent that runs the step for its candidate, by id; `*` is for the rest. It shares files with the test, so it has no sandbox. */
  agent(steps: Record<string, string>) {
    const cases = Object.entries(steps).map(([id, step]) => `${id}) ${step}\n;;`);
    this.write({ "agent.sh": `case $TRIALBOOK_CANDIDATE in\n${cases.join("\n")}\nesac\n` }, this.root);
    return ["--agent-command", 'sh "$LAB/agent.sh"', "--no-sandbox"];
  }

  show(ref = "latest") {
    using searches = this.open();
    return showSearch(searches, ref, { holdout: true });
  }

  events(ref = "latest") {
    const { launch, search_id } = this.show(ref);
    using searches = this.open();
    return searches.store.journal({ run_id: launch, search_id }).records;
  }

  path(...parts: string[]) {
    const { launch, search_id } = this.show();
    return join(this.project, "hillclimb/runs", launch, "searches", search_id, ...parts);
  }

  read(...parts: string[]) {
    return readFileSync(this.path(...parts), "utf8");
  }

  /** Each call of the verifier, as `candidate split seed`. */
  calls() {
    return readFileSync(join(this.root, "calls"), "utf8").trim().split("\n");
  }

  /** Waits until an agent has reached `held(name)`, and returns its pid. */
  holding(name: string) {
    return until(() => Number(readFileSync(join(this.root, `${name}.pid`), "utf8")));
  }

  release(name: string) {
    this.write({ [`${name}.go`]: "" }, this.root);
  }
}

/** An agent's step that delivers this solution. */
export const writes = (solution: string) => `cat > solution.sh <<'END'\n${solution}\nEND`;

/** An agent's step that delivers a score one above its candidate's number. */
export const RISING = `echo "echo $(expr "\${TRIALBOOK_CANDIDATE#c}" + 1)" > solution.sh`;

export const held = (name: string) =>
  `echo $$ > "$LAB/${name}.pid"; until [ -e "$LAB/${name}.go" ]; do sleep 0.02; done`;

export function candidate(
  id: string,
  operator: string,
  score: number | null,
  more: Partial<Candidate> = {},
): Candidate {
  const replicates = [{ val_score: score, duration_s: 1 }];
  return {
    candidate_id: id,
    operator,
    parent_id: null,
    status: score === null ? "buggy" : "passing",
    debug_depth: 0,
    candidate_dir: "",
    backend: { name: "" },
    trials: [{ index: 0, params: {}, replicates, is_best: true }],
    policy_meta: {},
    pruned: false,
    summary: "",
    ...more,
  };
}
