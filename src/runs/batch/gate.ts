// What a gate keeps in its batch.
import type { GateLook } from "../../stats/gate";
import type { Goal } from "../../stats/summary";
import type { BatchDecision, Lineup, Steering } from "./steering";

export interface GateSteering extends Steering {
  kind: "gate";
  /** The work tree's condition comes first. It is the only one if the revision has the same. */
  lineup: Lineup & { margin: number; baseline: string };
  against: { ref: string; commit: string };
  /** Why the revision's runs may execute the work tree's code, if they may. */
  leak?: string;
}

/** Where the gate stood, each time that it changed. */
export interface LookDecision extends BatchDecision, Omit<GateLook, "isOpen"> {
  type: "look";
  metric: string;
  goal: Goal;
  notes: string[];
}
