import { lstatSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

/** An experiment.yaml. A field set to undefined is left out, and values are written as given. */
export function metadata(id: string, fields: Record<string, string | undefined> = {}) {
  const standard = { schema: "expledger/v1", id: JSON.stringify(id), title: JSON.stringify(`About ${id}`) };
  return Object.entries({ ...standard, created_at: "2026-09-24T12:00:00Z", ...fields })
    .map(([key, value]) => (value === undefined ? "" : `${key}: ${value}\n`))
    .join("");
}

/** The files of a catalog, for Sandbox.write. */
export function experiments(all: Record<string, Record<string, string | undefined>>) {
  return Object.fromEntries(
    Object.entries(all).map(([id, fields]) => [`experiments/${id}/experiment.yaml`, metadata(id, fields)]),
  );
}

/** Every path under `root`, with each file's contents and time. */
export function diskState(root: string) {
  return (readdirSync(root, { recursive: true }) as string[]).sort().map((path) => {
    const stats = lstatSync(join(root, path));
    return stats.isFile() ? [path, readFileSync(join(root, path), "utf8"), stats.mtimeMs] : [path];
  });
}
