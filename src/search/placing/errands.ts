// One evaluation as a Slurm job: the order that the engine leaves in a shared folder, and the answer that the job leaves there.
import { join } from "node:path";
import type { ErrorCode } from "../../system/errors";
import type { Evaluation, UnitTestsResult } from "../problems/evaluate";
import type { EvaluationRequest } from "../problems/workspace";
import type { SearchRecord } from "../records/records";

export interface Errand {
  /** The project's. */
  root: string;
  search: SearchRecord;
  sandbox: boolean;
  step: "evaluate" | "test";
  request: Omit<EvaluationRequest, "supervisor" | "signal" | "onWait">;
}

export type ErrandAnswer =
  | { result: Evaluation | UnitTestsResult | null }
  | { error: { code: ErrorCode; message: string; hint: string | null } };

export const errandFile = (dir: string, name: "order" | "job" | "started" | "answer"): string =>
  join(dir, `${name}.json`);
