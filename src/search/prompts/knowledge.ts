// knowledge.yaml: what a search that has ended leaves for later searches on its problem. It holds no holdout result.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { stringify } from "yaml";
import * as z from "zod";
import { messageOf } from "../../system/errors";
import { writeAtomic } from "../../system/files";
import { YamlFile } from "../../system/formats/yaml";
import { blinded, type Candidate } from "../records/candidate";
import { KNOWLEDGE_FILE, searchDir } from "../records/layout";
import { refOf, type SearchRecord } from "../records/records";
import { allScored, directionOf, scoresOf, succession } from "../records/scores";
import { isGiven } from "../records/spending";
import type { Searches } from "../store/open";

const MOST_ENTRIES = 5;
const MOST_SEARCHES = 20;

/** People may edit the file, so only what a prompt needs is asked for. */
const schema = z.looseObject({
  approaches: z.array(z.looseObject({ summary: z.string(), score: z.number().nullish() })).nullish(),
  failures: z.array(z.looseObject({ summary: z.string(), failure: z.string().nullish() })).nullish(),
});

export type Knowledge = { [Key in "approaches" | "failures"]: NonNullable<z.infer<typeof schema>[Key]> };

/** The first few with different summaries. */
function distinct<T extends { summary: string }>(entries: T[]): T[] {
  const groups = Map.groupBy(entries, ({ summary }) => summary);
  return [...groups].flatMap(([summary, [first]]) => (summary && first ? [first] : [])).slice(0, MOST_ENTRIES);
}

export function writeKnowledge(runsDir: string, search: SearchRecord, candidates: Candidate[]): void {
  // What `mutate` did to one solution's numbers teaches nothing about another.
  const written = candidates.map(blinded).filter((one) => !isGiven(one) && one.backend.name !== "mutate");
  if (written.length === 0) return;
  const confirmed = new Set(succession(written).map(({ candidate }) => candidate));
  const approaches = allScored(written)
    .sort((a, b) => (b.score - a.score) * directionOf(search))
    .map(({ candidate, trial, score }) => ({
      candidate: candidate.candidate_id,
      summary: candidate.summary,
      score,
      n: scoresOf(trial).length,
      confirmed: confirmed.has(candidate),
    }));
  const failures = written.toReversed().flatMap(({ candidate_id, summary, status, policy_meta, ...rest }) => {
    const broken = (status === "buggy" || status === "failing") && policy_meta.failure;
    const failure = rest.pruned ? rest.pruned_reason && `it was set aside: ${rest.pruned_reason}` : broken;
    return failure ? [{ candidate: candidate_id, summary, failure }] : [];
  });
  const { problem_key: problem, metric, higher_is_better } = search;
  const about = { search: refOf(search), problem, metric, higher_is_better };
  const text = stringify(
    { ...about, approaches: distinct(approaches), failures: distinct(failures) },
    { lineWidth: 0 },
  );
  writeAtomic(join(searchDir(runsDir, search), KNOWLEDGE_FILE), text);
}

/** The best approaches and the newest failures of other searches with the same problem, metric and direction. */
export function readKnowledge({ store, config }: Searches, own: SearchRecord, warn: (line: string) => void): Knowledge {
  const files = store
    .searches({ problemKey: own.problem_key })
    .records.filter((one) => one.metric === own.metric && one.higher_is_better === own.higher_is_better)
    .filter((one) => refOf(one) !== refOf(own))
    .map((one) => join(searchDir(config.runsDir, one), KNOWLEDGE_FILE))
    .filter((path) => existsSync(path))
    .slice(-MOST_SEARCHES)
    .reverse()
    .flatMap((path) => {
      try {
        return [new YamlFile(path).read(schema)];
      } catch (error) {
        warn(`warning: passed over ${messageOf(error)}`);
        return [];
      }
    });
  // An entry with no score is a person's advice, and comes first.
  const rank = ({ score }: Knowledge["approaches"][number]): number =>
    score == null ? Number.MAX_VALUE : score * directionOf(own);
  return {
    approaches: distinct(files.flatMap((file) => file.approaches ?? []).sort((a, b) => rank(b) - rank(a))),
    failures: distinct(files.flatMap((file) => file.failures ?? [])),
  };
}
