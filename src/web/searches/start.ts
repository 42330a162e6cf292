// What the forms that start a search begin with.
import { join, resolve } from "node:path";
import { h } from "preact";
import { CodeForm, StartForm } from "../../../views/searches/start";
import { perform } from "../../app/operation";
import { listAllProblems } from "../../app/searches/problems";
import { AGENT_NAMES } from "../../search/agents/agents";
import { problemOf } from "../../search/lifecycle/subjects";
import { isUnpacked } from "../../search/problems/bundled";
import { entryOf } from "../../search/problems/library";
import { findSearch } from "../../search/reading/find";
import type { SearchRecord } from "../../search/records/records";
import type { TreeSpec } from "../../search/records/tree";
import { realPath } from "../../search/sandbox/links";
import { layered } from "../../search/settings/settings";
import { openSearches } from "../../search/store/open";
import { toText, tryParseObject } from "../../system/formats/json";
import type { WebContext } from "../context";
import type { Content } from "./content";

function typedFor({ metric, higher_is_better }: SearchRecord, tree: TreeSpec): Record<string, string | undefined> {
  const { edit, run, test, task, patterns, network, leave_out, experiment } = tree;
  const set = Object.entries(tryParseObject(experiment?.set ?? "") ?? {});
  return {
    ...{ edit: edit.join("\n"), test: test ?? "", task, metric, leave_out: leave_out[0], patterns: patterns.at(-1) },
    ...{ goal: higher_is_better ? "max" : "min", network: network ? "yes" : "" },
    ...(experiment
      ? { experiment: experiment.id, typed_params: set.map(([name, value]) => `${name}=${toText(value)}`).join("\n") }
      : { run, folder: join(tree.root, tree.folder) }),
  };
}

/** `again` is a search to take the problem, or the code and its commands, from. */
export async function startContent(
  context: WebContext,
  request: Request,
  { problem, on, again }: Record<string, string | undefined>,
): Promise<Content> {
  using searches = openSearches(context.requireProject().root);
  const { config, store } = searches;
  const choices = {
    agents: AGENT_NAMES,
    defaultAgent: layered(config.settings).agent,
    allowed: context.access.hasToken(request),
  };
  const page = { title: "Start a search", assets: ["form.css"] };
  const earlier = again ? findSearch(store, again) : undefined;
  const tree = earlier?.trialbook?.tree;
  if (tree || on === "code")
    return { ...page, body: h(CodeForm, { ...choices, typed: earlier && tree ? typedFor(earlier, tree) : {} }) };

  const list = await perform(listAllProblems, context, {});
  let chosen = problem;
  if (earlier) {
    const own = problemOf(config, earlier, context.env);
    const isListed = isUnpacked(context.env, own.dir) || realPath(resolve(config.problemsDir, own.id)) === own.dir;
    chosen = isListed ? own.id : own.dir;
    if (!isListed) list.problems.unshift(entryOf(own, own.dir, "project"));
  }
  return { ...page, body: h(StartForm, { ...choices, ...list, chosen }) };
}
