// How a coding agent should work in a project. The MCP server sends it, and `init --agents` adds it to AGENTS.md.
import { appendFileSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { ifPresent } from "../../system/files";

const HEADING = "## Experiments with Trialbook";

export const AGENT_GUIDE = `Trialbook records this project's experiments and says whether a difference is real. Use its MCP tools, or the commands of the same names with \`--json\`.

1. **Write the idea down.** \`new\` makes an experiment. Put the question and what you expect in its \`README.md\`, the command in \`run.sh\`, and the params and results in \`workload.yaml\`. Base it on the experiment that it builds on.
2. **Run it once.** \`run\` starts a batch and gives its id (add \`--detach\` on the command line). Seed your code from \`$ADB_SEED\`.
3. **Wait.** Call \`wait\` with that id, again if it times out. Do not sleep or poll. If a run failed, read \`show\` and \`logs\`, mend the cause, and run again.
4. **Race.** One run proves nothing. \`race\` runs seeds until one setting wins, and \`tune\` searches a range. Give a margin for the smallest difference that matters. Then \`compare\` gives the verdict on that batch.
5. **Report only what the verdict supports.** Say "better" only if \`outcome\` is \`winner\`, and give the interval, the number of seeds and the notes. \`undecided\` does not mean equal. Never pick the best seed, drop failed runs, or change the metric after seeing the results.

Never edit or delete the run store. To keep a search honest, do not read its holdout data or scores.
`;

/** Adds the guide to the project's AGENTS.md, unless it is there. Nothing that the file holds is changed. */
export function offerAgentGuide(root: string): { path: string; added: boolean } {
  const path = join(root, "AGENTS.md");
  const before = ifPresent(() => readFileSync(path, "utf8")) ?? "";
  const added = !before.includes(HEADING);
  const gap = before === "" ? "" : before.endsWith("\n") ? "\n" : "\n\n";
  if (added) appendFileSync(path, `${gap}${HEADING}\n\n${AGENT_GUIDE}`);
  return { path, added };
}
