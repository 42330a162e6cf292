// Notices an editable install that would make Python import the project's live code in place of the frozen copy.
import { readFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import type { BatchTemplate } from "../../runs/batch/record";
import { ifPresent, isInside, listFolder } from "../../system/files";
import type { Env } from "../../system/places";
import { sitePackages } from "./fingerprint";

/** The absolute paths that an environment's .pth files, and setuptools' import hooks, lead to. */
function editablePaths(prefix: string): string[] {
  const files = sitePackages(prefix).flatMap((folder) =>
    listFolder(folder).flatMap((name) => (/\.pth$|^__editable__.*\.py$/.test(name) ? join(folder, name) : [])),
  );
  return files.flatMap((file) => ifPresent(() => readFileSync(file, "utf8"))?.match(/(?<=^|['"])\/[^'"\n]+/gm) ?? []);
}

/** Where the editable installs lead, of the environments that a command in `dir` is likely to use, and of `others`. */
export function editableInstalls(dir: string, env: Env, others: string[] = []): string[] {
  const python = Bun.which("python3", { PATH: env.PATH });
  const prefixes = [
    resolve(dir, env.UV_PROJECT_ENVIRONMENT ?? ".venv"),
    env.VIRTUAL_ENV,
    python && dirname(dirname(python)),
    ...others,
  ];
  return [...new Set([...new Set(prefixes)].flatMap((prefix) => (prefix ? editablePaths(prefix) : [])))];
}

/** `runScript` is the frozen run.sh. One that sets PYTHONPATH is taken to have put the frozen copy first. */
export function editableWarning(
  { project_dir, workload }: BatchTemplate,
  runScript: string,
  env: Env,
): string | undefined {
  if (/^[^#\n]*PYTHONPATH=/m.test(runScript)) return undefined;
  const frozen = workload.sources.map((path) => join(project_dir, path));
  const live = editableInstalls(project_dir, env).find(
    (path) => frozen.some((source) => isInside(source, path)) || (path !== project_dir && isInside(project_dir, path)),
  );
  if (!live) return undefined;
  return (
    `an editable install makes Python import the live code in ${live}, not a frozen copy. ` +
    'List that folder under sources in workload.yaml, and put it first in run.sh: export PYTHONPATH="$PWD/src"'
  );
}
