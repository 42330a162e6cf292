// The last step of a search: the selected candidate and the baseline, in turns, on seeds that chose nothing.
import { join } from "node:path";
import { baselineOf, type GainRecord, seenScores } from "../records/gain";
import { timestamp } from "../records/records";
import { directionOf, hasCode, type Scored } from "../records/scores";
import { subtreeOf } from "./commands";
import { type Contestant, measureGain } from "./contest";
import { evaluate } from "./scoring";
import { freshSeed, owedSeeds } from "./seeds";
import type { Work } from "./work";

/** Of the time budget, for narrowing a gain that is shown already. */
const NARROWING_SHARE = 0.1;

export async function measureSelected(work: Work): Promise<void> {
  const { ledger, settings, candidateId } = work;
  const selected = ledger.standing.selected as Scored;
  const baseline = baselineOf(ledger.journal.all) as Scored;
  let failure: string | null = null;
  const side = (entry: Scored, name: string): Contestant => ({
    known: seenScores(ledger.journal.all, ledger.journal.gains, entry),
    async measure(seed) {
      if (!hasCode(entry)) return entry.score;
      const evalDir = join(ledger.dirOf(candidateId), "trials", `t${selected.trial.index}`, "gain", name, `s${seed}`);
      const run = { candidateId: entry.candidate.candidate_id, params: entry.trial.params, evalDir, seed };
      const evaluation = await evaluate(work, { ...run, timeoutS: settings.exec_timeout_s });
      if (entry === selected) failure = evaluation.failure;
      return evaluation.replicate.val_score;
    },
  });
  work.say(`Measuring ${candidateId} against the baseline, on fresh seeds`);
  const until = performance.now() + NARROWING_SHARE * settings.budget_s * 1000;
  const measured = await measureGain(side(selected, "selected"), side(baseline, "baseline"), {
    direction: directionOf(ledger.search),
    firstSeed: freshSeed(ledger),
    // A crash that showed in a descendant may have been inherited.
    mustPass:
      selected.candidate === baseline.candidate
        ? []
        : owedSeeds(ledger, subtreeOf(ledger.journal, candidateId), selected),
    maxRepeats: settings.max_repeats,
    hasTime: () => performance.now() < until,
  });
  const record: GainRecord = { selected_id: candidateId, trial_index: selected.trial.index, ...measured, failure };
  ledger.journal.append({ event: "gain_measured", ...record, recorded_at: timestamp() });
}
