// Keeps a folder that a group may write to that way, whatever the umask and the first group of whoever adds to it.
import { chmodSync, chownSync, lstatSync, statSync } from "node:fs";

/** By root: which paths under it stay as private as their maker's umask has them. */
const roots = new Map<string, RegExp>();

export function shareUnder(root: string, personal: RegExp): void {
  roots.set(root, personal);
}

/** Whether others may write to a folder of this mode. In a sticky one, such as /tmp, each keeps to their own. */
function isGroupWritable(mode: number): boolean {
  return (mode & 0o1020) === 0o020;
}

/** Call on what was just made with no mode of its own. True if it lies in a shared folder. */
export function share(path: string): boolean {
  const [root, personal] = roots.entries().find(([folder]) => path.startsWith(`${folder}/`)) ?? [];
  const top = root === undefined ? undefined : statSync(root, { throwIfNoEntry: false });
  if (!root || !top || !isGroupWritable(top.mode)) return false;
  try {
    const { mode, gid } = lstatSync(path);
    if (personal?.test(path.slice(root.length + 1)) && !(mode & 0o040)) return true;
    const owners = (mode >> 6) & 0o7;
    if (top.mode & 0o002) {
      chmodSync(path, mode | (owners << 3) | owners);
    } else {
      if (gid !== top.gid) chownSync(path, -1, top.gid);
      chmodSync(path, mode | (owners << 3));
    }
  } catch {
    // It is another member's, or we are not of the group, or the file system has no modes.
  }
  return true;
}
