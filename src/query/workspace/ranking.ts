// Which of an experiment's results puts its groups in order.
import { declaredResults } from "../../catalog/workload/workload";
import { TrialbookError } from "../../system/errors";
import type { CompareContext } from "../compare/comparison";
import { catalogEntry } from "../compare/select";
import { filterOf, type Narrowing } from "./view";

/** The results of the newest matching run's experiment, the deciding one first. */
export async function resultOrder(context: CompareContext, narrowing: Narrowing): Promise<string[]> {
  try {
    const { runs } = await context.index.ask("list", { where: filterOf(narrowing), limit: 1 }, { patienceMs: 50 });
    return Object.keys(declaredResults(runs[0] && catalogEntry(context, runs[0].experiment)?.dir));
  } catch (error) {
    // The sheet reports a wrong filter.
    if (error instanceof TrialbookError) return [];
    throw error;
  }
}
