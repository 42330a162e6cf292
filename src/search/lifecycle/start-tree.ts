// Starts a search on a tree: freezes it, and tries it out before anything is recorded.
import { mkdirSync, readFileSync } from "node:fs";
import { freezeTree } from "../../source/tree/frozen";
import { Supervisor } from "../../system/processes/supervisor";
import { addCandidate } from "../engine/candidates";
import { Journal } from "../records/journal";
import { candidateDir, searchDir } from "../records/layout";
import { timestamp } from "../records/records";
import { PATCH_FILE } from "../records/tree";
import type { Searches } from "../store/open";
import { type Checked, checkBaseline, checkGlobs } from "../trees/checks";
import { planTree, type TreeRequest } from "../trees/plan";
import { frozenDir, SearchTree } from "../trees/tree";
import { equipment } from "./equipment";
import { checkedSettings, type Launch, newSearch, recordLaunch, settingsFor, slug } from "./launch";
import { checkedSeed, type StartOptions, type StartRequest } from "./start";
import { openSubject } from "./subjects";

/** Records the launch and its search, whose baseline has passed, and starts no engine. A refusal leaves nothing behind. */
export async function createTreeLaunch(
  searches: Searches,
  request: Omit<StartRequest, "target"> & { tree: TreeRequest },
  { env, signal, say = () => {} }: StartOptions,
): Promise<Launch> {
  const { config, store } = searches;
  const timeout = { exec_timeout_s: request.tree.experiment?.workload?.timeout_s };
  const settings = settingsFor(config, timeout, checkedSettings(request.settings ?? {}), { holdout: false });
  const seedFrom = checkedSeed(request.seedFrom);
  const equipped = await equipment(config, settings, "tree", env);
  const { id, key, root, spec, found, metric, higherIsBetter } = await planTree(config, request.tree, env);
  const facts = {
    id,
    key,
    dir: root,
    metric,
    higherIsBetter,
    solution: PATCH_FILE,
    outputArtifacts: [],
    chartBaselines: {},
  };
  const about = { name: request.name ?? id, target: root, kind: "problem", problem_ids: [id] };
  const warnings: string[] = [];
  let checked: Checked | undefined;

  const launch = await recordLaunch(searches, about, async (run_id) => {
    const search = newSearch(config, run_id, facts, settings, seedFrom);
    search.trialbook.tree = spec;
    const folder = searchDir(config.runsDir, search);
    await freezeTree(frozenDir(folder), root, found);
    const tree = new SearchTree(spec, config.root, folder);
    warnings.push(...checkGlobs(tree, equipped.agent.replyOnly ?? false));
    if (seedFrom) tree.editsOf(readFileSync(seedFrom, "utf8"));

    using supervisor = new Supervisor();
    using subject = await openSubject(config, search, equipped, { env, signal, say });
    const dir = candidateDir(config.runsDir, search, "c000");
    mkdirSync(dir, { recursive: true });
    subject.placeBaseline(dir);
    const baseline = { supervisor, signal, candidateDir: dir, seed: 0, timeoutMs: settings.exec_timeout_s * 1000 };
    checked = await checkBaseline(subject, tree, { request: baseline, metric, say, probes: request.check !== false });
    warnings.push(...checked.warnings);
    Object.assign(spec, { reports_once: checked.reportsOnce, instances: checked.instances, warnings });
    return [search];
  });

  for (const search of launch.searches) {
    const ledger = {
      journal: new Journal(store, search),
      dirOf: (one: string) => candidateDir(config.runsDir, search, one),
    };
    const trials = checked ? [checked.trial] : [];
    addCandidate(ledger, "c000", "baseline", {
      status: "passing",
      trials,
      summary: "The code as it was",
      finished_at: timestamp(),
    });
  }
  return { ...launch, isSuite: false, logs: [`01-${slug(id)}.log`], warnings };
}
