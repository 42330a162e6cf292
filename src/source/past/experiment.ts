// An experiment as it was at a git revision. Its code comes from the commit; data that git does not track is today's.
import { mkdtempSync, readFileSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join, relative } from "node:path";
import { type Experiment, readExperiment } from "../../catalog/experiments/experiment";
import { METADATA_FILE } from "../../catalog/experiments/metadata";
import { openProject, type Project, SETTINGS_FILES } from "../../catalog/project/project";
import { readWorkload, type Workload } from "../../catalog/workload/workload";
import { TrialbookError } from "../../system/errors";
import { isInside } from "../../system/files";
import type { Env } from "../../system/places";
import { OUTPUT_FOLDERS } from "../files";
import { type FreezeRequest, freeze } from "../freeze";
import type { FrozenSource } from "../gather";
import { type Revision, readOrigin, readStatus, revisionOf } from "../git";
import { relabelledLink } from "../inputs";
import { type FoundCommit, findCommit } from "./commit";
import { CommitFiles } from "./commit-files";

export interface PastSource extends FrozenSource {
  /** Set, and among the warnings, if its runs may execute today's code all the same. */
  leak?: string;
}

/** A use of the variables that lead out of the workspace, with the path that follows it, if one does. */
const WAY_OUT = /TRIALBOOK_(PROJECT|EXPERIMENT)_DIR\}?"?((?:\/[\w.-]+)*)/g;

/** Its files last until it is disposed of. */
export class PastExperiment implements Disposable {
  /** With the folder that it has, or would have, in the work tree. */
  experiment!: Experiment;
  workload!: Workload;
  private files!: CommitFiles;
  private readonly scratch = realpathSync(mkdtempSync(join(tmpdir(), "trialbook-rev-")));
  private readonly warnings: string[] = [];

  private constructor(
    private readonly project: Project,
    readonly at: FoundCommit,
    private readonly env: Env,
  ) {}

  static async open(project: Project, id: string, ref: string, env: Env): Promise<PastExperiment> {
    using stack = new DisposableStack();
    const past = stack.use(new PastExperiment(project, await findCommit(ref, project.root, env), env));
    await past.explained(() => past.read(id));
    stack.move();
    return past;
  }

  [Symbol.dispose](): void {
    rmSync(this.scratch, { recursive: true, force: true });
  }

  async revision(): Promise<Revision> {
    const { root } = this.project;
    const [now, remote] = await Promise.all([readStatus(root, this.env), readOrigin(root, this.env)]);
    const isPresent = now.commit === this.at.commit && now.changes.length + now.untracked.length === 0;
    const revision = revisionOf({ commit: this.at.commit, changes: [], untracked: [] }, remote);
    return isPresent ? revision : { ...revision, rev: this.at.ref };
  }

  /** `request` has the paths of the work tree. The source holds its files' contents. */
  freeze(request: FreezeRequest): Promise<PastSource> {
    return this.explained(async () => {
      const exits = new Set<string>();
      const onText = (path: string, text: string): void => {
        for (const [, from, rest = ""] of text.matchAll(WAY_OUT))
          exits.add(join(from === "PROJECT" ? this.project.root : this.experiment.dir, rest));
        request.onText?.(path, text);
      };
      const [projectDir, experimentDir] = [this.copyOf(this.project.root), this.copyOf(this.experiment.dir)];
      const frozen = freeze({ ...request, projectDir, experimentDir, dataDir: this.project.root, onText });
      for (const origin of frozen.origins.values()) origin.from = readFileSync(origin.from);
      const leak = await this.leakThrough(exits);
      return { ...frozen, leak, warnings: [...frozen.warnings, ...this.warnings, ...(leak ? [leak] : [])] };
    });
  }

  private async leakThrough(exits: Set<string>): Promise<string | undefined> {
    for (const exit of exits) {
      const changed = isInside(this.project.root, exit) && (await this.files.changeUnder(this.inRepository(exit)));
      if (!changed) continue;
      return (
        `the code of ${this.at.ref} names ${exit}, which is the work tree, where ${changed} differs. ` +
        "List what a run needs under sources in workload.yaml, and use it by a relative path"
      );
    }
    return undefined;
  }

  private inRepository(path: string): string {
    return join(this.at.prefix, relative(this.project.root, path)).replace(/^\.$/, "");
  }

  private copyOf(path: string): string {
    return join(this.scratch, "files", this.inRepository(path));
  }

  private async read(id: string): Promise<void> {
    const { project, at, scratch } = this;
    const files = await CommitFiles.open(at.top, at.commit, join(scratch, "files"), join(scratch, "index"), this.env);
    this.files = files;
    const root = this.copyOf(project.root);
    const settings = SETTINGS_FILES.map((name) => join(at.prefix, name)).find((path) => files.has(path));
    if (settings) await files.take(settings);
    const experimentsDir = settings ? openProject(root).experimentsDir : this.copyOf(project.experimentsDir);
    await files.take(relative(files.root, experimentsDir), (path) => basename(path) === METADATA_FILE);
    const found = this.find({ ...project, root, experimentsDir }, id);
    const folder = relative(files.root, found.dir);
    await files.take(folder, (path) => !OUTPUT_FOLDERS.some((name) => path.startsWith(`${folder}/${name}/`)));
    const workload = readWorkload(found.dir);
    if (!workload) {
      const hint = "Choose a later revision. A workload.yaml says which files make up the experiment.";
      throw new TrialbookError("usage", `${found.id} has no workload.yaml at ${at.ref}`, hint);
    }
    this.experiment = { ...found, project, dir: join(project.root, relative(root, found.dir)) };
    this.workload = await this.withOwnData(workload);
    for (const path of this.workload.sources) await files.take(join(at.prefix, path));
  }

  private find(project: Project, id: string): Experiment {
    try {
      return readExperiment(project, id);
    } catch (error) {
      if (!(error instanceof TrialbookError) || error.code !== "not_found") throw error;
      const hint = `Choose a revision in which it is committed. ${error.hint?.replace("Choose from", "That one has")}`;
      throw new TrialbookError("usage", `${this.at.ref} has no experiment "${id}"`, hint);
    }
  }

  /** A run reads inputs and links in the work tree. Those that git has otherwise at the revision are frozen instead. */
  private async withOwnData(workload: Workload): Promise<Workload> {
    const changed: string[] = [];
    for (const path of [...workload.inputs, ...Object.keys(workload.links)]) {
      const tracked = join(this.at.prefix, path);
      if (this.files.has(tracked) && (await this.files.changeUnder(tracked))) changed.push(path);
    }
    for (const path of changed) this.warnings.push(`${path} has changed since ${this.at.ref}, whose own is used`);
    const links = Object.fromEntries(Object.entries(workload.links).filter(([path]) => !changed.includes(path)));
    if (Object.keys(links).length > 0) this.checkLabels(links);
    return {
      ...workload,
      sources: [...workload.sources, ...changed],
      inputs: workload.inputs.filter((path) => !changed.includes(path)),
      links,
    };
  }

  /** Today's data must not run under an old label. */
  private checkLabels(links: Workload["links"]): void {
    const now = readWorkload(this.experiment.dir)?.links ?? {};
    const path = relabelledLink(links, now);
    if (path === undefined) return;
    const message = `${this.at.ref} links ${path} as "${links[path]}", and the work tree has it as "${now[path]}"`;
    throw new TrialbookError("conflict", message, "Put that data back with its label, or choose a later revision.");
  }

  /** Errors name a file as git does, such as main:experiments/a/run.sh. */
  private async explained<T>(work: () => Promise<T>): Promise<T> {
    try {
      return await work();
    } catch (error) {
      if (!(error instanceof TrialbookError)) throw error;
      const root = join(this.scratch, "files");
      const named = (text: string): string =>
        text.replaceAll(`${root}/`, () => `${this.at.ref}:`).replaceAll(root, () => this.at.ref);
      throw new TrialbookError(error.code, named(error.message), error.hint && named(error.hint));
    }
  }
}
