// A working copy of a frozen tree. It is made once; to be fresh again, only what differs is put back.
import {
  chmodSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  type Stats,
  symlinkSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { removeAll } from "../../system/files";
import { inTurns } from "../../system/wait";
import type { FrozenTree, TreeEntry } from "./frozen";
import type { TextFile } from "./patch";

/** By path; undefined for a file that is deleted. */
export type TreeEdits = ReadonlyMap<string, TextFile | undefined>;

/** No program can set the time of change back, so a file with the same stamp has the same bytes. */
const stampOf = ({ ino, size, mode, mtimeMs, ctimeMs }: Stats): string =>
  `${ino} ${size} ${mode} ${mtimeMs} ${ctimeMs}`;

export class WorkingCopy {
  /** Of what is as the frozen tree has it. */
  private readonly stamps = new Map<string, string>();

  /** `linkTo` gives the target for data that stays in its place; without one, there is only a spot to mount it on. */
  constructor(
    private readonly tree: FrozenTree,
    readonly dir: string,
    private readonly linkTo: (origin: string) => { target: string } | { spot: "file" | "folder" },
  ) {}

  /** False if the folder was removed, or a link put in its place. */
  get isIntact(): boolean {
    return lstatSync(this.dir, { throwIfNoEntry: false })?.isDirectory() ?? false;
  }

  /**
   * The paths at which the copy is not the frozen tree: changed, added or gone. It follows no link, and does not enter
   * a folder that is new.
   */
  differences(): string[] {
    const [found, same] = [new Set<string>(), new Set<string>()];
    const visit = (folder: string): void => {
      for (const name of readdirSync(`${this.dir}/${folder}`)) {
        const path = folder + name;
        const stats = lstatSync(`${this.dir}/${path}`, { throwIfNoEntry: false });
        const isFolder = stats?.isDirectory() && this.tree.entries.get(path)?.kind === "folder";
        (isFolder || (stats && this.stamps.get(path) === stampOf(stats)) ? same : found).add(path);
        if (!stats || !isFolder) continue;
        if ((stats.mode & 0o700) !== 0o700) chmodSync(join(this.dir, path), 0o755);
        visit(`${path}/`);
      }
    };
    if (this.isIntact) {
      chmodSync(this.dir, 0o755);
      visit("");
    }
    for (const path of this.tree.entries.keys()) if (!same.has(path)) found.add(path);
    return [...found];
  }

  /** Makes it the frozen tree with these edits, and nothing else. */
  async reset(edits: TreeEdits): Promise<void> {
    const differing = new Set(this.differences());
    // A name that is not UTF-8 cannot be removed by itself.
    const isLost = !this.isIntact || [...differing].some((path) => path.includes("\ufffd"));
    if (isLost) {
      removeAll(this.dir);
      mkdirSync(this.dir, { recursive: true });
    }
    for (const path of isLost ? [] : differing) {
      // Under a folder that is no longer one, a path would lead elsewhere.
      if (!differing.has(dirname(path))) removeAll(join(this.dir, path));
    }
    const missing = [...this.tree.entries].filter(([path]) => isLost || differing.has(path));
    await inTurns(missing, ([path, entry]) => this.restore(path, entry));
    for (const [path, file] of edits) this.write(path, file);
  }

  /** For a copy in which nothing has run since its reset. */
  write(path: string, file: TextFile | undefined): void {
    const place = join(this.dir, path);
    this.stamps.delete(path);
    removeAll(place);
    if (!file) return;
    mkdirSync(dirname(place), { recursive: true });
    writeFileSync(place, file.text, { mode: file.executable ? 0o755 : 0o644 });
  }

  private restore(path: string, entry: TreeEntry): void {
    const place = join(this.dir, path);
    const link = entry.kind === "linked" ? this.linkTo(entry.origin) : entry;
    if (entry.kind === "file") {
      writeFileSync(place, this.tree.bytes(path) as Buffer, { mode: entry.executable ? 0o755 : 0o644 });
      utimesSync(place, entry.mtime, entry.mtime);
    } else if ("target" in link) symlinkSync(link.target, place);
    else if ("spot" in link && link.spot === "file") writeFileSync(place, "");
    else mkdirSync(place);
    this.stamps.set(path, stampOf(lstatSync(place)));
  }
}
