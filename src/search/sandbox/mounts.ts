// Turns rules about paths into bubblewrap's arguments. The tree starts empty, and only what a rule shows is in it.
import { statSync } from "node:fs";
import { join } from "node:path";
import { isInside } from "../../system/files";
import { type Link, linksOn, realPath } from "./links";
import type { StandIn } from "./reach";

/** `empty` is a writable folder that nobody else sees, and that ends with the command. */
export type MountAccess = "read" | "write" | "empty" | "hidden";

export interface Rule {
  /** A real path. */
  path: string;
  access: MountAccess;
  /** What is mounted there, if not that path itself. */
  source?: string;
  /** The links by which the path was named. */
  links: Link[];
}

/** A path that does not exist gets no rule. */
export function rules(access: MountAccess, paths: readonly string[]): Rule[] {
  return [...new Set(paths)].flatMap((given) => {
    const path = realPath(given);
    return path ? [{ path, access, links: access === "hidden" || path === given ? [] : linksOn(given) }] : [];
  });
}

export function covers(rule: Rule, path: string): boolean {
  return path.startsWith(rule.path) && isInside(rule.path, path);
}

const isShared = (rule: Rule | undefined): boolean => rule?.access === "read" || rule?.access === "write";

/** `all`, with a copy in the place of a folder. No rule about what that folder really holds applies to the copy. */
export function withStandIn(all: Rule[], { copy, at, linked }: StandIn): Rule[] {
  const data = [...linked].flatMap(([name, origin]): Rule[] => {
    const [path, source] = [join(at, name), realPath(origin)];
    return source ? [{ path, access: "read", links: [], ...(source !== path && { source }) }] : [];
  });
  const stays = ({ path }: Rule): boolean =>
    !isInside(at, path) || data.some((rule) => !rule.source && covers(rule, path));
  return [...all.filter(stays), { path: at, source: copy, access: "write", links: [] }, ...data];
}

/** The deepest rule decides about a file. Of those for one path, the last does. */
export function mountArguments(all: readonly Rule[]): string[] {
  const mounted: Rule[] = [];
  const around = (path: string): Rule | undefined => mounted.findLast((rule) => covers(rule, path));
  const deciding = [...new Map(all.map((rule) => [rule.path, rule])).values()];
  const mounts: string[] = [];
  const seals: string[] = [];
  for (const rule of deciding.sort((a, b) => a.path.length - b.path.length)) {
    const { path, access, source } = rule;
    const outer = around(path);
    if (access === "hidden" ? !isShared(outer) : access === outer?.access && !source && !outer.source) continue;
    mounted.push(rule);
    if (isShared(rule)) mounts.push(access === "read" ? "--ro-bind" : "--bind", source ?? path, path);
    else if (!statSync(path).isDirectory()) mounts.push("--ro-bind", "/dev/null", path);
    else {
      mounts.push("--tmpfs", path);
      // Only at the end, as deeper mounts need their folders made first.
      if (access === "hidden") seals.push("--remount-ro", path);
    }
  }
  const links = new Map(all.flatMap((rule) => rule.links).map(({ path, target }) => [path, target]));
  const absent = [...links].filter(([path]) => !isShared(around(path)));
  return [...mounts, ...absent.flatMap(([path, target]) => ["--symlink", target, path]), ...seals];
}
