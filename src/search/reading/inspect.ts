// One candidate with its files. An agent could write to its folder, so no link in it is followed.
import { closeSync, fstatSync, readdirSync, readSync, realpathSync } from "node:fs";
import { join, relative } from "node:path";
import { suggest, TrialbookError } from "../../system/errors";
import { ifPresent } from "../../system/files";
import { statusOf } from "../engine/ledger";
import { STDERR_LOG, STDOUT_LOG } from "../problems/contract";
import { openPlainFile } from "../problems/untrusted";
import { findCandidate, Journal } from "../records/journal";
import { candidateDir, holdoutDir, searchDir } from "../records/layout";
import { refOf, type SearchRecord } from "../records/records";
import { type SearchState, stateOf } from "../records/state";
import type { Searches } from "../store/open";
import { findSearch } from "./find";
import { type CandidateDetail, candidateDetail, type ReadOptions, withoutEngine } from "./read";

/** Part of a file. */
export interface Excerpt {
  name: string;
  text: string;
  /** How many bytes are left out. */
  omitted: number;
}

export interface CandidateReply extends CandidateDetail {
  search: string;
  /** The regular files in its folder. */
  files: string[];
  children: string[];
}

const EXCERPT_BYTES = 200_000;

export class CandidateFiles {
  readonly search: SearchRecord;
  private readonly journal: Journal;
  private readonly runsDir: string;
  private readonly state: SearchState;

  constructor(
    searches: Searches,
    ref: string,
    readonly id: string,
  ) {
    const { store, config } = searches;
    this.search = findSearch(store, ref);
    this.state = stateOf(statusOf(searches, this.search));
    this.journal = new Journal(store, this.search);
    this.runsDir = config.runsDir;
    findCandidate(this.journal, id);
  }

  /** What GET /api/v1/searches/:launch/:search/candidates/:id returns. */
  detail(options: ReadOptions): CandidateReply {
    const children = this.journal.all.filter(({ parent_id }) => parent_id === this.id);
    return {
      search: refOf(this.search),
      ...candidateDetail(withoutEngine(findCandidate(this.journal, this.id), this.state), options),
      files: this.names(),
      children: children.map(({ candidate_id }) => candidate_id),
    };
  }

  path(name: string): string {
    const names = this.names();
    if (names.includes(name)) return join(candidateDir(this.runsDir, this.search, this.id), name);
    throw new TrialbookError("not_found", `${this.id} has no file "${name}"`, suggest(name, names));
  }

  excerpt(name: string, end: "start" | "end" = "start"): Excerpt | undefined {
    return this.read(candidateDir(this.runsDir, this.search, this.id), name, end);
  }

  /** The parent's file of that name. */
  inherited(name: string): Excerpt | undefined {
    const parent = this.journal.candidates.get(findCandidate(this.journal, this.id).parent_id ?? "");
    return parent && this.read(candidateDir(this.runsDir, this.search, parent.candidate_id), name, "start");
  }

  /** The logs of its holdout evaluations. Agents must never be given them. */
  holdoutOutput(): Excerpt[] {
    return findCandidate(this.journal, this.id).trials.flatMap(({ index }) =>
      [STDOUT_LOG, STDERR_LOG].flatMap((name) => {
        const log = this.read(holdoutDir(this.runsDir, this.search, this.id, Number(index)), name, "end");
        return log ? [{ ...log, name: `t${index}/${name}` }] : [];
      }),
    );
  }

  private isReal(dir: string): boolean {
    const root = searchDir(this.runsDir, this.search);
    return ifPresent(() => realpathSync(dir) === join(realpathSync(root), relative(root, dir))) ?? false;
  }

  private names(): string[] {
    const dir = candidateDir(this.runsDir, this.search, this.id);
    const entries = this.isReal(dir) ? ifPresent(() => readdirSync(dir, { withFileTypes: true })) : [];
    return (entries ?? []).flatMap((entry) => (entry.isFile() ? [entry.name] : [])).sort();
  }

  private read(dir: string, name: string, end: "start" | "end"): Excerpt | undefined {
    const fd = this.isReal(dir) ? openPlainFile(join(dir, name)) : undefined;
    if (fd === undefined) return undefined;
    try {
      const { size } = fstatSync(fd);
      const bytes = Buffer.alloc(Math.min(size, EXCERPT_BYTES));
      const omitted = size - bytes.length;
      return {
        name,
        omitted,
        text: bytes.toString("utf8", 0, readSync(fd, bytes, 0, bytes.length, end === "end" ? omitted : 0)),
      };
    } finally {
      closeSync(fd);
    }
  }
}
