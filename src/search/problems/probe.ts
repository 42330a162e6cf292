// Before any agent is paid: a problem must tell a solution that is broken from one that works.
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { removeAll } from "../../system/files";
import type { SearchRecord } from "../records/records";
import { directionOf, formatScore } from "../records/scores";
import type { SearchSubject } from "../subject";
import { SPOILED } from "./contract";
import type { EvaluationRequest } from "./workspace";

export interface Doubt {
  message: string;
  /** False if the score may be a floor. */
  isSure: boolean;
}

/**
 * A scorer may give a broken solution a floor: a score that never varies, and is worse than the baseline's. Any other
 * score shows that it does not run the solution, or does not mind a crash. `candidateDir` is made, and removed again.
 */
export async function probeProblem(
  subject: SearchSubject,
  search: SearchRecord,
  request: Omit<EvaluationRequest, "evalDir">,
): Promise<Doubt | undefined> {
  const { candidateDir: dir } = request;
  const score = async (): Promise<number | null> =>
    (await subject.evaluate({ ...request, evalDir: join(dir, "evaluation") })).replicate.val_score;
  using cleanup = new DisposableStack();
  cleanup.defer(() => removeAll(dir));
  mkdirSync(dir, { recursive: true });
  const placed = subject.placeBaseline(dir);
  removeAll(join(dir, subject.solution));
  writeFileSync(join(dir, subject.solution), SPOILED);
  const broken = await score();
  if (broken === null) return undefined;
  const message = `${search.problem_id} gives a ${subject.solution} that cannot even be parsed a ${search.metric} of ${formatScore(broken)}, so it may not run the solution`;
  if (broken !== (await score())) return { message, isSure: true };
  subject.placeBaseline(dir);
  const baseline = placed === "code" ? await score() : null;
  if (baseline !== null && (broken - baseline) * directionOf(search) < 0) return undefined;
  // Zero is the commonest floor, and the score of many a baseline that does nothing.
  return { message, isSure: baseline !== null && (broken !== 0 || baseline !== 0) };
}
