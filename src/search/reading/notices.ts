// What a person must be told of a search that has ended, when its state and its gain do not say it.
import { listed, plural } from "../../text/format";
import type { Candidate } from "../records/candidate";
import { confirmationsOf, type Scored, succession } from "../records/scores";
import { isGiven } from "../records/spending";

function nothingPassed(candidates: Candidate[]): string[] {
  const tried = candidates.filter((one) => !isGiven(one));
  const last = tried.at(-1);
  if (!last || tried.some(({ status }) => status === "passing")) return [];
  const cause = `${last.candidate_id}: ${last.policy_meta.failure ?? last.status}`;
  return [
    `${tried.length === 1 ? "the only candidate did not pass" : `none of ${plural(tried.length, "candidate")} passed`}; ${cause}`,
  ];
}

/** It names no score and no error, and that the leader is not selected is plain to anyone already. */
function passedOver(candidates: Candidate[], selected: Scored | undefined): string[] {
  const leader = succession(candidates).at(-1);
  if (!leader || !selected || leader.candidate === selected.candidate) return [];
  const { holdout_error, holdout_score } = leader.trial;
  if (!holdout_error && holdout_score == null) return [];
  const fate = holdout_error ? "failed" : "scored worse";
  const [led, kept] = [leader, selected].map(({ candidate }) => candidate.candidate_id);
  return [`${led} led in the search, but ${fate} on the held-out data, so ${kept} is selected`];
}

function fallenLeaders(candidates: Candidate[]): string[] {
  return candidates
    .flatMap(confirmationsOf)
    .flatMap(({ against, incumbent_failure }) =>
      incumbent_failure ? `${against} led until it failed: ${incumbent_failure}` : [],
    );
}

export function noticesOf(candidates: Candidate[], selected: Scored | undefined): string[] {
  return [...nothingPassed(candidates), ...fallenLeaders(candidates), ...passedOver(candidates, selected)];
}

/** One line on a candidate, for a list of them. */
export function noteOf({
  failure,
  summary,
  dropped,
}: {
  failure: string | null;
  summary: string;
  dropped: string[];
}): string {
  const lost = dropped.length > 0 && !failure?.includes("dropped") ? `dropped ${listed(dropped, 2)}` : "";
  return [lost, failure ?? summary].filter(Boolean).join("; ");
}
