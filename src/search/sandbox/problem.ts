// What each kind of command may read of a problem.
import type { PreparedProblem } from "../problems/prepare";
import type { Reach } from "./reach";

/** Which of a two-step problem's guarded paths a command is given. */
export interface Clearance {
  private: boolean;
  holdoutInputs: boolean;
}

export function problemReach(
  { problem, python, libraries, shim, trialbook }: PreparedProblem,
  clearance: Clearance,
): Required<Pick<Reach, "read" | "hidden" | "programs">> {
  const { scoring } = problem;
  const guarded = scoring.form === "two-step" ? scoring : { private: [], holdoutInputs: [], run: [] };
  const hidden = (["private", "holdoutInputs"] as const).flatMap((kind) => (clearance[kind] ? [] : guarded[kind]));
  const given = [...guarded.private, ...guarded.holdoutInputs].filter((path) => !hidden.includes(path));
  // The executable holds the bundled problems, and `problem get` would hand out their answers.
  const withholdsUs =
    !clearance.private && hidden.length > 0 && !guarded.run.some((word) => word.includes("{trialbook}"));
  return {
    read: [problem.dir, problem.dataDir, shim, ...given],
    hidden: withholdsUs ? [...hidden, trialbook] : hidden,
    programs: [python, ...libraries, trialbook, process.execPath],
  };
}
