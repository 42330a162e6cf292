// The texts and pictures that an experiment's report shows. They are written about its runs, so they are not its code.
import { readFileSync, statSync } from "node:fs";
import { basename, dirname, extname, join, normalize } from "node:path";
import type { Home } from "../runs/home";
import { readManifest, type SourceManifest, sourceDir, sourceId, storedSources, withheldPaths } from "../runs/sources";
import { unlessDamaged } from "../system/errors";
import { ifPresent } from "../system/files";
import { MAX_YAML_BYTES } from "../system/formats/yaml";

/** By its text, so that a report which is half written does not change the code's identity. */
const SHOWN = /^[^#\n]*?\bsource["']?\s*:\s*["']?([^"'\n,{}]+?\.(?:md|markdown|png|jpe?g))\b/gim;

/** Their paths in the experiment's folder. */
export function shownByReport(experimentDir: string): string[] {
  const path = join(experimentDir, "report.yaml");
  const stats = ifPresent(() => statSync(path));
  if (!stats?.isFile() || stats.size > MAX_YAML_BYTES) return [];
  const blocks = readFileSync(path, "utf8").replaceAll("}", "}\n");
  return [...new Set(Array.from(blocks.matchAll(SHOWN), ([, source = ""]) => normalize(source)))];
}

/** Whether code with this text may read the file, as it may a prompt that the report shows too. */
export function mayRead(text: string, path: string): boolean {
  const folder = basename(dirname(path));
  const ofFolder = folder === "." ? [] : [`${folder}/`, `${folder}"`, `${folder}'`];
  return [basename(path), `*${extname(path)}`, `}${extname(path)}`, ...ofFolder].some((name) => text.includes(name));
}

/**
 * The same code may have been frozen with its prose in it, and that source has its runs. Of the newest such source,
 * gives where each of those files is stored, by its path.
 */
export function proseFrozenWith(home: Home, code: SourceManifest, prose: string[]): Map<string, string> {
  const wanted = sourceId(code);
  const twins = storedSources(home).flatMap((source) => {
    const manifest = unlessDamaged(() => readManifest(home, source));
    if (!manifest?.files || manifest.files["run.sh"]?.sha256 !== code.files["run.sh"]?.sha256) return [];
    const files = Object.fromEntries(Object.entries(manifest.files).filter(([path]) => !prose.includes(path)));
    const dir = sourceDir(home, source);
    if (sourceId({ ...manifest, files }) !== wanted || withheldPaths(dir).length > 0) return [];
    return {
      dir,
      held: prose.filter((path) => Object.hasOwn(manifest.files, path)),
      at: statSync(join(dir, "manifest.json")).mtimeMs,
    };
  });
  const [newest] = twins.sort((a, b) => b.at - a.at);
  return new Map(newest?.held.map((path) => [path, join(newest.dir, "files", path)]));
}
