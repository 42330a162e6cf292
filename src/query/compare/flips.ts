// The instances on which the leader and one rival part ways.
import { TrialbookError } from "../../system/errors";
import type { FlipSide, Flips } from "./comparison";
import { countedRuns, type Group } from "./groups";
import type { InstanceScores } from "./instance-scores";
import { instanceReadings } from "./labels";
import type { Reading, Readings } from "./samples";

/** The one that `against` starts the id of; else the baseline, unless it leads; else the runner-up. */
export function rivalOf([leader, ...others]: Group[], baseline: Group | undefined, against: string | undefined): Group {
  if (against) {
    const named = others.filter(({ newest }) => newest.condition.startsWith(against.toLowerCase()));
    if (named.length === 1) return named[0] as Group;
    const message = `"${against}" is the start of ${named.length} conditions other than the leader`;
    throw new TrialbookError("usage", message, "Give the id of one, as the comparison lists it.");
  }
  const rival = baseline && baseline !== leader ? baseline : others[0];
  if (rival) return rival;
  throw new TrialbookError("usage", "only one condition has been run", "Instances flip between two: run another.");
}

export function flipsBetween(leader: Group, rival: Group, all: Readings[]): Flips {
  const readings = instanceReadings(all);
  const [ours, theirs] = [readings.of.get(leader), readings.of.get(rival)] as [Reading, Reading];
  const shared = [...ours.sample.keys()].filter((id) => theirs.sample.has(id));
  const gap = (id: string): number => (ours.sample.get(id) as number) - (theirs.sample.get(id) as number);
  // Of the higher side its highest run, and of the lower its lowest, so that the two transcripts do differ.
  const runIds = new Map([leader, rival].map((group) => [group, countedRuns(group).map(({ id }) => id)]));
  const side = (group: Group, id: string, higher: boolean): FlipSide => {
    const { sample, lowest, highest } = (readings.of.get(group) as Reading).scores as InstanceScores;
    const at = sample.indexOf(id);
    const run = runIds.get(group)?.[(higher ? highest : lowest)[at] as number] as string;
    return { score: sample.list[at] as number, run };
  };
  const width = (flip: Flips["instances"][number]): number => Math.abs(flip.leader.score - flip.rival.score);
  const instances = shared
    .filter((id) => gap(id) !== 0)
    .map((id) => {
      const higher = gap(id) > 0;
      const better = higher === (readings.measure.goal === "max");
      return { id, better, leader: side(leader, id, higher), rival: side(rival, id, !higher) };
    })
    .sort((a, b) => Number(a.better) - Number(b.better) || width(b) - width(a));
  const better = instances.filter((instance) => instance.better).length;
  return {
    metric: readings.measure.label,
    leader: leader.newest.condition,
    rival: rival.newest.condition,
    better,
    worse: instances.length - better,
    same: shared.length - instances.length,
    instances,
  };
}
