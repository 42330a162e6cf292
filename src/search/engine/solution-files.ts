import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { listFolder } from "../../system/files";
import { ENSEMBLE_INPUT, PARAMS_FILE } from "../problems/contract";
import { paramsText, readParams } from "../problems/params";
import { copyPlainFile } from "../problems/untrusted";
import type { Trial } from "../records/candidate";

/** Copies all that a solution needs to run, with a trial's params as each one's `value` or `default`. */
export function copySolution(
  { from, to, solution }: Record<"from" | "to" | "solution", string>,
  trial: Pick<Trial, "params"> | undefined,
  as: "value" | "default",
): void {
  const inputs = listFolder(from).filter((name) => ENSEMBLE_INPUT.test(name));
  for (const name of [solution, ...inputs]) copyPlainFile(join(from, name), join(to, name));
  const { space } = readParams(from);
  if (space) writeFileSync(join(to, PARAMS_FILE), paramsText(space, trial?.params ?? {}, as));
  else copyPlainFile(join(from, PARAMS_FILE), join(to, PARAMS_FILE));
}
