// The files of the experiment that a candidate of a search on an experiment becomes.
import { existsSync, mkdirSync, symlinkSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { isSeq, parseDocument } from "yaml";
import type { GivenFile } from "../../catalog/experiments/create";
import { inLongForm } from "../../catalog/workload/param-specs";
import { treeOf } from "../../search/lifecycle/subjects";
import { refOf, type SearchRecord } from "../../search/records/records";
import type { Searches } from "../../search/store/open";
import { changeOf } from "../../search/trees/changes";
import { changedSince } from "../../search/trees/drift";
import type { SearchTree } from "../../search/trees/tree";
import { TrialbookError } from "../../system/errors";
import { isInside } from "../../system/files";
import { tryParseObject } from "../../system/formats/json";
import { listed } from "../../text/format";

export interface Offspring {
  /** What its slug and title start with. */
  name: string;
  files: Record<string, GivenFile>;
  plain?: boolean;
  parent?: string;
  /** How its runs may differ from what was scored. */
  warnings?: string[];
  /** Called once the experiment exists, with its folder. */
  afterwards?(dir: string): void;
}

/** They describe the parent, or hold what it produced. */
const NOT_INHERITED = ["experiment.yaml", "README.md", "report.yaml", "results", "artifacts"];

/** With the params that the search ran on as defaults. Its comments are kept. */
function childWorkload(
  text: string,
  given: { params: string; set: string; dir: string },
  sources: string[],
  projectDir: string,
): string {
  const workload = parseDocument(text, { intAsBigInt: true });
  // One beside the parent's run.sh may hold keys, so the child is led to it and gets no copy.
  const envFile = workload.get("env_file");
  if (typeof envFile === "string" && existsSync(join(projectDir, given.dir, envFile)))
    workload.set("env_file", join(given.dir, envFile));
  // As nodes, so that 1.0 stays a float.
  const values = parseDocument(given.params);
  const set = Object.keys(tryParseObject(given.set) ?? {});
  const declarations = workload.toJS()?.params ?? {};
  for (const name of Object.keys(values.toJS())) {
    if (!set.some((key) => `${key}.`.startsWith(`${name}.`))) continue;
    if (inLongForm(declarations[name]) !== declarations[name])
      workload.setIn(["params", name], workload.createNode({}));
    workload.setIn(["params", name, "default"], values.get(name, true));
  }
  const declared = workload.get("sources");
  if (sources.length === 0) workload.contents && workload.delete("sources");
  else if (!isSeq(declared) || declared.items.length !== sources.length) workload.set("sources", sources);
  return workload.contents ? workload.toString() : text;
}

/**
 * It holds the code as the search found it, with the candidate's edits. A shared source that was edited moves into the
 * child's own folder, at the same path in a run's workspace, so the parent and the project stay as they are.
 */
export function childOfExperiment(searches: Searches, search: SearchRecord, candidateId: string): Offspring {
  const tree = treeOf(searches.config, search) as SearchTree;
  const { experiment, folder } = tree.spec;
  const instead = `Take the change with "trialbook search apply ${refOf(search)}".`;
  if (!experiment) {
    throw new TrialbookError(
      "usage",
      `${refOf(search)} searched no experiment, so there is none to have a child`,
      instead,
    );
  }
  const edits = tree.editsOf(changeOf(searches, search, candidateId).patch);
  const isOwn = (path: string): boolean =>
    isInside(folder || ".", path) && !NOT_INHERITED.some((name) => isInside(join(folder, name), path));
  const beyond = [...edits.keys()].filter((path) => !isOwn(path));
  if (beyond.length > 0) {
    const message = `${candidateId} changes ${listed(beyond)}, which a child of ${experiment.id} would not hold`;
    throw new TrialbookError("conflict", message, instead);
  }
  const moved = new Set([...edits.keys()].flatMap((path) => tree.sourcesOf(path)));
  const shared = experiment.sources.filter((source) => !moved.has(source));
  const isShared = (path: string): boolean => tree.sourcesOf(path).some((source) => !moved.has(source));
  const files = new Map<string, GivenFile>();
  const links = new Map<string, string>();
  const lacking: string[] = [];
  for (const path of new Set([...tree.frozen.entries.keys(), ...edits.keys()])) {
    if (!isOwn(path) || isShared(path)) continue;
    const [entry, edited] = [tree.frozen.entries.get(path), edits.get(path)];
    const name = relative(folder, path);
    if (edited) files.set(name, { content: edited.text, executable: edited.executable });
    else if (!edits.has(path) && entry?.kind === "file" && !entry.ignored)
      files.set(name, { content: tree.frozen.bytes(path) as Buffer, executable: entry.executable });
    else if (entry?.kind === "symlink") links.set(name, entry.target);
    // A workload's runs are given their data anew.
    else if (!edits.has(path) && entry?.kind !== "folder" && experiment.workload === null) lacking.push(name);
  }
  const { workload, id } = experiment;
  if (workload !== null)
    files.set("workload.yaml", { content: childWorkload(workload, experiment, shared, tree.root) });
  const name = search.problem_id.replace(/^\d{8}-/, "");
  const afterwards = (dir: string): void => {
    for (const [path, target] of links) {
      mkdirSync(dirname(join(dir, path)), { recursive: true });
      symlinkSync(target, join(dir, path));
    }
  };
  const warnings =
    lacking.length > 0 ? [`the child lacks what is ignored or installed in ${id}: ${listed(lacking)}`] : [];
  const changed = changedSince(tree, (path) => isShared(path) || !isInside(folder || ".", path));
  if (changed.length > 0)
    warnings.push(`${listed(changed)} had changed since the search began, and the child has no copy`);
  return { name, files: Object.fromEntries(files), plain: workload === null, parent: id, warnings, afterwards };
}
