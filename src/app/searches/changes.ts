// Taking the result of a search on a tree: as a patch, into the files, or onto a branch.
import { z } from "zod";
import { treeOf } from "../../search/lifecycle/subjects";
import { findSearch } from "../../search/reading/find";
import { refOf } from "../../search/records/records";
import {
  type ChangedFile,
  changedFiles,
  changeOf,
  commitMessage,
  doubtOf,
  fileEdits,
} from "../../search/trees/changes";
import { changedSince, unlikeHead } from "../../search/trees/drift";
import type { SearchTree } from "../../search/trees/tree";
import { applyEdits } from "../../source/tree/apply";
import { commitToBranch } from "../../source/tree/branch";
import type { AppliedFile } from "../../source/tree/merge";
import { TrialbookError } from "../../system/errors";
import { listed } from "../../text/format";
import { text } from "../input";
import { operation } from "../operation";
import { Download, download, number, oneOf, shaped, string, stringOrNull, strings } from "../reply";
import { searchRef, withSearches } from "./read";

const oneChange = z.object({ ref: searchRef, candidate: text("a candidate's id (default: the selected one)") });

export interface SearchPatch {
  search: string;
  candidate_id: string;
  patch: string;
  files: ChangedFile[];
  warnings: string[];
}

export const diffSearch = operation({
  summary: "A candidate's patch for git apply, against the tree as the search found it",
  input: oneChange,
  reply: shaped<SearchPatch>(() => ({
    search: string,
    candidate_id: string,
    patch: string.describe("Its paths start at the top of the repository. Empty for the baseline."),
    files: z.array(
      shaped<ChangedFile>(() => ({
        path: string,
        change: oneOf("modified, added or deleted."),
        added: number,
        removed: number,
      })),
    ),
    warnings: strings.describe("Why it may not be worth taking."),
  })),
  run: (caller, { ref, candidate }) =>
    withSearches(caller, (searches) => {
      const search = findSearch(searches.store, ref);
      const change = changeOf(searches, search, candidate);
      const { patch } = change;
      const { candidate_id } = change.candidate;
      const doubt = patch ? doubtOf(change) : `${candidate_id} changes nothing, so the patch is empty`;
      return { search: refOf(search), candidate_id, patch, files: changedFiles(patch), warnings: doubt ? [doubt] : [] };
    }),
});

export const downloadPatch = operation({
  summary: "The same patch, as a file",
  input: oneChange,
  reply: download,
  async run(caller, input) {
    const { search, candidate_id, patch } = await diffSearch.run(caller, input);
    return new Download("text/x-diff", patch, `${search.replace(/\/.*/, "")}-${candidate_id}.patch`);
  },
});

export interface AppliedPatch {
  search: string;
  candidate_id: string;
  files: AppliedFile[];
  branch: string | null;
  commit: string | null;
  warnings: string[];
}

export const applySearch = operation({
  summary:
    "Apply a candidate's patch to the files, or commit it to a new branch. Where it conflicts, nothing is touched",
  input: oneChange.extend({
    branch: text("commit it to this new branch, with the evidence, and leave the files as they are"),
  }),
  reply: shaped<AppliedPatch>(() => ({
    search: string,
    candidate_id: string,
    files: z.array(
      shaped<AppliedFile>(() => ({
        path: string,
        how: oneOf("written; merged, if the file had changed elsewhere since; or present, if it had the edit already."),
      })),
    ),
    branch: stringOrNull,
    commit: stringOrNull,
    warnings: strings,
  })),
  run: (caller, { ref, candidate, branch }) =>
    withSearches(caller, async (searches) => {
      const search = findSearch(searches.store, ref);
      const change = changeOf(searches, search, candidate);
      const { candidate_id } = change.candidate;
      if (change.patch === "") {
        const cause = candidate ? `${candidate_id} changes nothing` : "no candidate has beaten the untouched code";
        throw new TrialbookError(
          "conflict",
          `there is nothing to apply: ${cause}`,
          `See "trialbook search show ${refOf(search)}".`,
        );
      }
      const tree = treeOf(searches.config, search) as SearchTree;
      const edits = fileEdits(tree, change.patch);
      const warnings = [doubtOf(change) ?? []].flat();
      const edited = new Set(edits.map(({ path }) => path));
      const isBeside = (path: string): boolean => !edited.has(tree.outward(path));
      const applied = (files: AppliedFile[], commit: string | null, beside: string[] = []): AppliedPatch => {
        const moved = [...files.filter(({ how }) => how === "merged").map(({ path }) => path), ...beside];
        if (moved.length > 0) warnings.push(`${listed(moved)} had changed since the search began, so run your tests`);
        return { search: refOf(search), candidate_id, warnings, files, branch: branch ?? null, commit };
      };
      if (branch === undefined) return applied(applyEdits(tree.checkout, edits), null, changedSince(tree, isBeside));
      const unlike = await unlikeHead(tree, isBeside, caller.env);
      const request = { top: tree.checkout, name: branch, edits, revision: tree.spec.revision };
      const { commit, groundwork, merged } = await commitToBranch(
        { ...request, message: commitMessage(search, change, unlike) },
        caller.env,
      );
      if (groundwork) warnings.push("the files had uncommitted work, which is a commit of its own on the branch");
      if (unlike.length > 0)
        warnings.push(`the branch does not have ${listed(unlike)} as scored, so run your tests on it`);
      const files = edits.map(({ path }): AppliedFile => ({ path, how: merged.includes(path) ? "merged" : "written" }));
      return applied(files, commit);
    }),
});
