/** @jsxRuntime automatic */
/** @jsxImportSource preact */
// What a candidate does to a tree, file by file, and the ways to take it.
import type { JSX } from "preact";
import type { AppliedPatch } from "../../src/app/searches/changes";
import type { SearchView, TreeView } from "../../src/search/reading/read";
import { type FilePatch, linesOf } from "../../src/source/tree/patch";
import { listed, plural, sentence } from "../../src/text/format";
import { address } from "../addresses";
import { Hunks, MOST_LINES } from "../diff";
import { Card, Facts } from "../parts";
import { candidateUrl, searchUrl } from "./addresses";

export interface ShownChange {
  files: FilePatch[];
  /** Why it may not be worth taking. */
  doubt: string | undefined;
}

export function FileChanges({ files }: { files: FilePatch[] }): JSX.Element {
  let room = MOST_LINES;
  if (files.length === 0) return <p class="muted">None.</p>;
  return (
    <>
      {files.map((file) => {
        const isShown = room > 0;
        room -= file.hunks.reduce((sum, { lines }) => sum + lines.length, 0);
        return (
          <details class="file" open={isShown}>
            <summary>
              <span class="mono">{file.path}</span>{" "}
              <span class="muted">{`${file.change}, +${linesOf(file, "+")} −${linesOf(file, "-")}`}</span>
            </summary>
            {isShown ? <Hunks hunks={file.hunks} /> : <p class="muted">It is in the patch.</p>}
          </details>
        );
      })}
    </>
  );
}

/** The patch holds the candidate's own change and those that it was built on. */
export function TakePatch({
  search,
  id,
  doubt,
}: {
  search: string;
  id: string;
  doubt: string | undefined;
}): JSX.Element {
  return (
    <form
      id={`take-${id}`}
      class="take"
      hx-post={`${candidateUrl(search, id)}/apply`}
      hx-target="#applied"
      hx-confirm={doubt ? `${doubt}. Apply it all the same?` : undefined}
    >
      <a class="button" href={address(`api/v1/${searchUrl(search)}/patch`, { candidate: id })} download>
        Download the patch
      </a>
      <input
        name="branch"
        aria-label="New branch"
        placeholder="New branch, or empty for your files"
        spellcheck={false}
      />
      <button type="submit" class={doubt ? undefined : "primary"}>
        Apply
      </button>
      <div id="applied" role="status" hx-morph-skip="" />
    </form>
  );
}

export function Applied({ candidate_id, files, branch, commit, warnings }: AppliedPatch): JSX.Element {
  const changed = files.filter(({ how }) => how !== "present").map(({ path }) => path);
  const inFiles =
    changed.length > 0
      ? `Applied ${candidate_id} to ${plural(changed.length, "file")}: ${listed(changed)}.`
      : `${candidate_id} was applied already.`;
  return (
    <>
      <p class="notice">
        {branch ? `Committed ${candidate_id} to the branch ${branch}, as ${commit?.slice(0, 10)}.` : inFiles}
      </p>
      {warnings.map((warning) => (
        <p class="notice warn">{sentence(warning)}</p>
      ))}
    </>
  );
}

export function TreeCard({ tree, detection }: { tree: TreeView } & Pick<SearchView, "detection">): JSX.Element {
  const { edit, run, test, task, revision, dirty, experiment, warnings } = tree;
  const rows: [string, string | null | undefined][] = [
    ["Task", task],
    ["Editable", edit.join(" ")],
    ["Experiment", experiment],
    ["Command", run],
    ["Tests", test],
    ["Started from", revision && `${revision.slice(0, 10)}${dirty ? ", with uncommitted work" : ""}`],
    ["Noise", detection && sentence(detection.text)],
  ];
  return (
    <Card title="What is searched" id="searched">
      <Facts rows={rows.filter(([, value]) => value)} />
      {warnings.map((warning) => (
        <p class="notice warn">{sentence(warning)}</p>
      ))}
    </Card>
  );
}
