// Where a path really leads. The sandbox mounts real paths, and repeats the links that lead to them.
import { existsSync, lstatSync, readlinkSync, realpathSync } from "node:fs";
import { dirname, isAbsolute, join } from "node:path";
import { errno } from "../../system/errors";

export interface Link {
  path: string;
  target: string;
}

/** Undefined if the path that `read` touches leads nowhere that this user can reach. */
export function ifReachable<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (["ENOENT", "ENOTDIR", "EACCES", "ELOOP", "ENAMETOOLONG"].includes(errno(error) ?? "")) return undefined;
    throw error;
  }
}

export function realPath(path: string): string | undefined {
  // Most paths that are asked about are absent, and a thrown error is slow.
  return existsSync(path) ? ifReachable(() => realpathSync.native(path)) : undefined;
}

/** The links that the system follows on its way along an absolute path, which must lead somewhere. */
export function linksOn(path: string): Link[] {
  const links: Link[] = [];
  const ahead = path.split("/");
  let here = "/";
  for (let name = ahead.shift(); name !== undefined; name = ahead.shift()) {
    here = join(here, name);
    if (!lstatSync(here).isSymbolicLink()) continue;
    const target = readlinkSync(here);
    links.push({ path: here, target });
    ahead.unshift(...target.split("/"));
    here = isAbsolute(target) ? "/" : dirname(here);
  }
  return links;
}
