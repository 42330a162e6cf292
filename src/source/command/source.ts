// The source of a command that is recorded where it stands: the git revision and diff, and the files that git does not hold.
import { isUtf8 } from "node:buffer";
import { readFileSync } from "node:fs";
import { basename, join, relative, resolve } from "node:path";
import type { Workload } from "../../catalog/workload/workload";
import type { Home } from "../../runs/home";
import type { SourceManifest } from "../../runs/sources";
import { isInside } from "../../system/files";
import type { Env } from "../../system/places";
import type { Secrets } from "../../system/secrets";
import { listed } from "../../text/format";
import { MAX_SOURCE_BYTES, MAX_SOURCE_FILES } from "../files";
import { type FrozenSource, Gathering } from "../gather";
import { git, type Revision, readOrigin, readStatus, revisionOf, type TreeStatus } from "../git";
import { hashInput } from "../inputs";
import { isClosed, looksPrivate, privateWarning } from "../private";
import { isCode, isSettings } from "./kinds";
import { fileAt, LARGEST_KEPT, type LooseFile, namedFiles, reachedFiles, scriptOf } from "./named";
import { codeOfNotebook, isNotebook } from "./notebooks";
import { EarlierRuns, sourceName } from "./outputs";
import { patchOf } from "./uncommitted";
import { untrackedIn } from "./untracked";

const DIFF_FILE = "uncommitted.diff";
/** A larger file of data is not hashed at each start, unless the command names it outside git. */
const LARGEST_HASHED = 200_000_000;

export interface CommandRequest {
  home: Home;
  argv: string[];
  cwd: string;
  capture: Workload["capture"];
  secrets: Secrets;
  env: Env;
  /** For a program that may itself be a notebook: each notebook is kept as its code cells alone. */
  notebooksAsCode?: boolean;
}

const isEnvFile = (path: string): boolean => /(^|\/)\.env[^/]*$/.test(path);

class CommandSource {
  readonly warnings: string[] = [];
  private readonly gathering: Gathering;
  private readonly inputs: Record<string, string> = {};
  private readonly unkept: string[] = [];
  private readonly room = { bytes: MAX_SOURCE_BYTES, files: MAX_SOURCE_FILES };

  constructor(private readonly request: CommandRequest) {
    this.gathering = new Gathering(request.secrets);
  }

  /** It is copied if it is small enough, and otherwise only hashed. */
  add({ path, stats }: LooseFile): void {
    const fits = stats.size <= Math.min(LARGEST_KEPT, this.room.bytes) && this.room.files > 0;
    if (this.isCodeCells(path)) {
      this.gathering.add(`${sourceName(path)}.py`, Buffer.from(this.codeCellsOf(path)), stats.mode);
    } else if (fits && !isEnvFile(path)) {
      this.room.bytes -= stats.size;
      this.room.files--;
      this.gathering.add(sourceName(path), resolve(this.request.cwd, path), stats.mode);
    } else {
      this.hash(path, !fits && isCode(path));
    }
  }

  async addChanges({ changes }: TreeStatus, top: string, earlier: EarlierRuns, named: LooseFile[]): Promise<void> {
    const { cwd, env, secrets } = this.request;
    const files = new Map(changes.map((change) => [change, fileAt(cwd, join(top, change.path))]));
    const wanted = changes.filter((change) => {
      const file = files.get(change);
      const flag = named.find(({ path }) => path === file?.path)?.flag;
      const isApart = file && (this.isCodeCells(file.path) || earlier.hasRewritten({ ...file, flag }));
      return !isEnvFile(change.path) && !isApart;
    });
    for (const [{ blob }, file] of files) {
      if (!file || !this.isCodeCells(file.path)) continue;
      const committed = codeOfNotebook((await git(["cat-file", "blob", blob], top, env)) ?? "");
      if (committed !== this.codeCellsOf(file.path)) this.add(file);
    }
    const { bytes, leftOut } = await patchOf(wanted, changes, top, env);
    for (const file of leftOut.flatMap((path) => fileAt(cwd, join(top, path)) ?? [])) this.hash(file.path, true);
    if (bytes.length === 0) return;
    const encoding = isUtf8(bytes) ? "utf8" : "latin1";
    const text = bytes.toString(encoding);
    const secret = secrets.surelyIn(text);
    if (secret) this.warnings.push(`${secret} is masked in the stored diff, which may therefore not apply`);
    // The diff is as closed to others as the most closed of the files that it quotes.
    const modes = wanted.map((change) =>
      looksPrivate(change.path) ? 0o600 : (files.get(change)?.stats.mode ?? 0o644),
    );
    const mode = modes.reduce((least, own) => least & (own & 0o100 && !isClosed(own) ? 0o644 : own), 0o644);
    this.room.bytes -= bytes.length;
    this.gathering.add(DIFF_FILE, secret ? Buffer.from(secrets.maskSure(text), encoding) : bytes, mode);
  }

  finish(settings: Pick<SourceManifest, "git" | "links">): FrozenSource {
    const { gathering, inputs, unkept, warnings } = this;
    const { capture } = this.request;
    if (unkept.length > 0)
      warnings.push(`the source has only the hash of what is too large to keep: ${listed(unkept)}`);
    warnings.push(...privateWarning(gathering.privatePaths, "Keep keys in .env, which is never stored"));
    const hashed = Object.keys(inputs).length > 0 && { inputs };
    return gathering.finish({ ...settings, ...hashed, ...(capture && { capture: { ...capture } }) }, warnings);
  }

  private isCodeCells(path: string): boolean {
    return this.request.notebooksAsCode === true && isNotebook(path);
  }

  private codeCellsOf(path: string): string {
    return codeOfNotebook(readFileSync(resolve(this.request.cwd, path), "utf8"));
  }

  private hash(path: string, isMissed: boolean): void {
    this.inputs[sourceName(path)] = hashInput(this.request.cwd, path, this.request.env)[0]?.[1] ?? "";
    if (isMissed) this.unkept.push(path);
  }
}

async function notTracked(files: LooseFile[], cwd: string, top: string, env: Env): Promise<LooseFile[]> {
  const inside = files.map(({ path }) => path).filter((path) => isInside(top, resolve(cwd, path)));
  const args = ["--literal-pathspecs", "ls-files", "-z", "--recurse-submodules", "--", ...inside];
  const tracked = new Set(inside.length > 0 ? (await git(args, cwd, env))?.split("\0") : []);
  return files.filter(({ path }) => !tracked.has(path));
}

export async function commandSource(request: CommandRequest): Promise<FrozenSource & { revision: Revision }> {
  const { home, argv, cwd, env } = request;
  const asking = Promise.all([readStatus(cwd, env, ":/"), readOrigin(cwd, env)]);
  const placing = git(["rev-parse", "--show-toplevel", "--show-prefix"], cwd, env);
  const named = namedFiles(argv, cwd);
  // What a file of keys holds does not make another condition.
  const reached = reachedFiles(argv, named, cwd).filter(({ path }) => !looksPrivate(path));
  const [top = cwd, folder = ""] = (await placing)?.split("\n") ?? [];
  const [[status, origin], unknown] = await Promise.all([asking, notTracked([...named, ...reached], cwd, top, env)]);

  const source = new CommandSource(request);
  const earlier = new EarlierRuns(home, cwd, top, argv);
  const script = scriptOf(named);
  const settings: Pick<SourceManifest, "git" | "links"> = {};
  const isWanted = ({ path, stats, flag }: LooseFile): boolean =>
    flag === undefined
      ? isCode(path) || isSettings(path) || (/\.(txt|md)$/.test(path) && basename(path) !== "README.md")
      : !status.commit || (stats.size <= LARGEST_HASHED && (path !== named[0]?.path || path === script?.path));
  let files = (status.commit ? unknown : [...named, ...reached]).filter(isWanted);
  if (status.commit) {
    // Where it runs counts too: `python train.py` is another program in another folder.
    settings.git = { revision: status.commit, folder };
    const changing = source.addChanges(status, top, earlier, named);
    const [{ paths, repositories }] = await Promise.all([untrackedIn(top, status, home.root, env), changing]);
    const others = paths.filter((path) => !isInside(home.root, path) && !looksPrivate(path)).sort();
    files = [...files, ...others.flatMap((path) => fileAt(cwd, path) ?? [])];
    const links = [...repositories].map(([path, label]) => [sourceName(relative(cwd, path)), label]);
    if (links.length > 0) settings.links = Object.fromEntries(links);
  }
  for (const [path, [file]] of Map.groupBy(files, (one) => one.path)) {
    const isScript = path === script?.path && !/^(--.*|-o)$/.test(script.flag ?? "");
    if (file && (isScript || !earlier.isOutput(file))) source.add(file);
  }
  const revision = revisionOf(status, origin);
  if (revision.warning) source.warnings.push(revision.warning);
  return { ...source.finish(settings), revision };
}
