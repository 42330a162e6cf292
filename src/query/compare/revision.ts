// The conditions that an experiment had at a git revision, as a baseline.
import { namedSpecs } from "../../catalog/workload/param-specs";
import { resolveParams } from "../../catalog/workload/params";
import { PastExperiment } from "../../source/past/experiment";
import { TrialbookError } from "../../system/errors";
import { type JsonObject, stringifySorted } from "../../system/formats/json";
import type { CompareContext } from "./comparison";
import type { Group } from "./groups";
import { type Compared, groupsBeside } from "./regroup";
import { findRuns } from "./select";

function defaultsOf({ workload }: PastExperiment): JsonObject | undefined {
  const isWhole = namedSpecs(workload.params).every((spec) => spec.default !== undefined);
  return isWhole ? resolveParams(workload.params, {}) : undefined;
}

/** The condition with that revision's code and defaults, as a gate runs it; or else all that have run with its code. */
export async function groupsAtRevision(context: CompareContext, ref: string, compared: Compared): Promise<Group[]> {
  const { project, env, index } = context;
  const [experiment, ...others] = new Set(compared.groups.map(({ newest }) => newest.experiment));
  if (!project || experiment === undefined || others.length > 0) {
    const hint = "Name one experiment, from inside its project.";
    throw new TrialbookError("usage", `the baseline "git:${ref}" is of one experiment of a project`, hint);
  }
  using past = await PastExperiment.open(project, experiment, ref, env);
  const {
    workload,
    experiment: { dir },
  } = past;
  const { source } = await past.freeze({
    home: index.reader.home,
    projectDir: project.root,
    experimentDir: dir,
    workload,
    env,
  });
  const runs = (await findRuns(context, { experiment })).filter((run) => run.source === source);
  const found = groupsBeside(compared, runs);
  if (found.length === 0) {
    const hint = `Run it with "trialbook run ${experiment} --rev ${ref} --replicates 5".`;
    throw new TrialbookError("not_found", `${experiment} has no completed run with the code of ${ref}`, hint);
  }
  const defaults = stringifySorted(defaultsOf(past) ?? null);
  const withDefaults = new Set(runs.filter(({ params }) => stringifySorted(params) === defaults).map(({ id }) => id));
  const usual = found.filter((group) => group.runs.some(({ id }) => withDefaults.has(id)));
  return usual.length > 0 ? usual : found;
}
