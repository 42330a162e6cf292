// A run's artifacts/ folder: putting files in, and finding them again without ever leaving it.
import { constants, copyFileSync, linkSync, realpathSync, renameSync, rmSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { TrialbookError } from "../../system/errors";
import { isFolder, isInside, makeFolder, temporarySibling } from "../../system/files";

/** The real path of `path` if it is a regular file that, links followed, lies inside the real folder `folder`. */
export function fileWithin(folder: string, path: string): string | undefined {
  try {
    const real = realpathSync(path);
    return isInside(folder, real) && statSync(real).isFile() ? real : undefined;
  } catch {
    // Absent, a loop of links, or not a possible name: in each case no such file.
    return undefined;
  }
}

/** `path` is as an artifact event gives it, from the run's folder. */
export function artifactFile(runDir: string, path: string): string | undefined {
  return fileWithin(join(realpathSync(runDir), "artifacts"), join(runDir, path));
}

const MAX_FOLDER_FILES = 10_000;

/** The files under a folder that is declared whole, by their paths from it. Links to other folders are not followed. */
export function filesOfFolder(folder: string): string[] {
  const names: string[] = [];
  for (const name of new Bun.Glob("**").scanSync({ cwd: folder, dot: true, onlyFiles: false })) {
    if (isFolder(join(folder, name))) continue;
    if (names.push(name) > MAX_FOLDER_FILES) {
      const hint = "Pack them into one archive, and declare that.";
      throw new TrialbookError("too_large", `${folder} has over the limit of 10,000 files`, hint);
    }
  }
  return names.sort();
}

/** Replaces `target` by a hard link to `file` if `link` is set and the file system allows, or else by a copy. */
export function placeArtifact(file: string, target: string, link: boolean): void {
  makeFolder(dirname(target));
  const temporary = temporarySibling(target);
  try {
    if (!link || !tryLink(file, temporary)) copyFileSync(file, temporary, constants.COPYFILE_FICLONE);
    renameSync(temporary, target);
  } finally {
    // Renaming a link over another link to the same file does nothing, and leaves the temporary name.
    rmSync(temporary, { force: true });
  }
}

function tryLink(file: string, path: string): boolean {
  try {
    linkSync(file, path);
    return true;
  } catch {
    return false;
  }
}
