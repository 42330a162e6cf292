// A project that both programs can search in, with no model, no network and no package to install.
import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";

/** Our own problem, in the shape that hillclimb's scripted `toy` agent can climb. */
const TERRAIN = join(import.meta.dir, "terrain");

/** Both programs run solutions with the same Python. */
export function pythonOf(hillclimb: string): string {
  return join(dirname(hillclimb), "python");
}

/** Its sandbox is off because only scripted agents run. */
export const HILLCLIMB_ENV = { HILLCLIMB_SANDBOX: "off", HILLCLIMB_QUOTA: "off", NO_COLOR: "1", COLUMNS: "400" };

/** hillclimb reads hillclimb/hillclimb.yaml, and we read it too unless hillclimb/config.yaml is there. */
export function projectFiles(hillclimb: string, backend: string): Record<string, string> {
  const problem = readdirSync(TERRAIN).map((name) => [
    `hillclimb/problems/terrain/${name}`,
    readFileSync(join(TERRAIN, name), "utf8"),
  ]);
  return {
    "hillclimb/hillclimb.yaml": `store: {backend: ${backend}}\npaths: {runtime_python: ${JSON.stringify(pythonOf(hillclimb))}}\n`,
    ...Object.fromEntries(problem),
  };
}

/** The arguments of a search by hillclimb, after `climber get greedy`. */
export function toySearch(evaluations: number, ...settings: string[]): string[] {
  return [
    ..."run terrain --agent toy --climber climbers/greedy/policy.py --budget 30m --no-detach --no-learning".split(" "),
    ...[`budget.max_evaluations=${evaluations}`, ...settings].flatMap((setting) => ["--set", setting]),
  ];
}
