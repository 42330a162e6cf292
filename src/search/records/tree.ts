// What a search on a tree records of it. The paths of places start at the project's root, so that both can move.
import * as z from "zod";
import { type JsonObject, stringifyJson, tryParseObject } from "../../system/formats/json";

export const PATCH_FILE = "changes.patch";

export const treeSpec = z.object({
  /** Where the tree stood. In the sandbox, each copy stands there. */
  root: z.string(),
  /** Where a patch's paths start: the top of the repository, if there is one. */
  checkout: z.string(),
  /** The folder of the tree in which commands run, and at which the globs start. */
  folder: z.string(),
  edit: z.array(z.string()),
  run: z.string(),
  test: z.string().nullable(),
  patterns: z.array(z.string()),
  task: z.string(),
  network: z.boolean(),
  leave_out: z.array(z.string()).default([]),
  /** What the freeze of an experiment's workspace passed over, in the same form. */
  not_in_runs: z.array(z.string()).optional(),
  /** The commit that was checked out, and whether the tree differed from it. */
  revision: z.string().nullable(),
  dirty: z.boolean(),
  /** The baseline reported the metric just once, so a candidate that reports it again is not believed. */
  reports_once: z.boolean(),
  /** How many instances the baseline scored, if the metric is their mean. */
  instances: z.int().optional(),
  /** What the checks at the start found wanting. */
  warnings: z.array(z.string()),
  /** Set if the tree is an experiment's workspace: its folder's files at the top, and its sources beside them. */
  experiment: z
    .object({
      id: z.string(),
      dir: z.string(),
      sources: z.array(z.string()),
      /** Its own files that lie, in the workspace, within one of those. */
      own_in_sources: z.array(z.string()).optional(),
      /** As a run gets them: as JSON, and as variables. */
      params: z.string(),
      variables: z.record(z.string(), z.string()),
      /** What `--set` changed, as JSON. */
      set: z.string(),
      /** Its workload.yaml. Null for a plain experiment, whose tree is laid out as the repository is. */
      workload: z.string().nullable(),
      secrets: z.array(z.string()),
    })
    .nullable(),
});

export type TreeSpec = z.output<typeof treeSpec>;

/** The params that `--set` gave, with which every score was measured. */
export function setOf(experiment: TreeSpec["experiment"] | undefined): JsonObject {
  return tryParseObject(experiment?.set ?? "{}") ?? {};
}

/** Neither rounded nor clipped, since it is evidence. */
export function setText(set: JsonObject): string {
  return Object.entries(set)
    .map(([name, value]) => `${name}=${stringifyJson(value)}`)
    .join(" ");
}
