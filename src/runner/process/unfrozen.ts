// A frozen run that fails for want of a file which its project has.
import { existsSync } from "node:fs";
import { isAbsolute, join, relative } from "node:path";
import { isCode } from "../../source/command/kinds";
import { isFolder, isInside } from "../../system/files";

const MISSING_FILE = /no such file|not found|does not exist|can(no|')t (open|find)/i;
const MISSING_MODULE = /No module named '?(\w+)/;

/** What to add to workload.yaml, if the workload's last words name such a file. */
export function unfrozenHint(projectDir: string, workspace: string, lastWords = ""): string | undefined {
  const module = MISSING_MODULE.exec(lastWords)?.[1];
  const words = MISSING_FILE.test(lastWords) ? (lastWords.match(/[^\s'"`:]*[./][^\s'"`:]+/g) ?? []) : [];
  const path = (module ? [module, `${module}.py`] : words)
    .map((word) => relative(workspace, isAbsolute(word) ? word : join(workspace, word)))
    .filter((name) => isInside(workspace, join(workspace, name)) && !/(^|\/)\.env/.test(name))
    .find((name) => existsSync(join(projectDir, name)) && !existsSync(join(workspace, name)));
  if (!path) return undefined;
  const key = isCode(path) || (module && isFolder(join(projectDir, path))) ? "sources" : "inputs";
  return `a frozen run sees only its experiment's folder. To give it ${path}, add that to ${key} in workload.yaml`;
}
