// The prompts' template files: those that ship with the program, under any that the project keeps in their place.
import { existsSync, mkdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { suggest, TrialbookError } from "../../system/errors";
import { listFolder } from "../../system/files";
import { assetPath } from "../../system/self";
import type { Operator } from "../agents/agent";
import type { SearchConfig } from "../settings/config";
import { OPERATORS } from "../settings/settings";

/** An operator's template takes these in by name. */
const PARTS = ["context", "rules"] as const;
/** On a tree, every operator has the template `edit`. */
const NAMES = [...OPERATORS, ...PARTS, "edit"] as const;
const VALUES = [
  ...["problem", "description", "contract", "metric", "direction", "solution", "packages", "unit_tests"],
  ...["parent", "parent_summary", "parent_result", "parent_code", "parent_params", "parent_params_error"],
  ...["parent_metrics", "parent_stdout", "parent_stderr", "best_result", "siblings", "inputs"],
  ...["earlier_approaches", "earlier_failures", "evaluation_seconds", "seconds_left"],
  ...["minimal", "moderate", "advanced", "holdout", "offline", "tools", "reply"],
  ...["command", "command_params", "globs", "editable", "notes", "baseline_result", "attempts", "improve", "debug"],
] as const;

export type Templates = Record<(typeof NAMES)[number], string>;
export type Values = Partial<Record<(typeof VALUES)[number], string | boolean | null>>;

const MAX_TEMPLATE_BYTES = 256 * 1024;
const PLACEHOLDER = /\{\{ *(if +)?([A-Za-z][\w-]*) *\}\}/g;

const templatesDir = ({ file }: SearchConfig): string => join(dirname(file), "prompts");
const bundled = (name: string): string => readFileSync(assetPath("examples", "prompts", `${name}.md`), "utf8");

function readTemplate(path: string, known: string[]): string {
  const invalid = (at: string, cause: string, hint: string) => new TrialbookError("invalid", `${at}: ${cause}`, hint);
  if (statSync(path).size > MAX_TEMPLATE_BYTES) throw invalid(path, "it is over the limit of 256 KiB", "Shorten it.");
  const text = new TextDecoder().decode(readFileSync(path)).replace(/\r\n?/g, "\n");
  if (text.includes("\0")) throw invalid(path, "the file is not UTF-8 text", "Save it as UTF-8, not UTF-16.");
  for (const { 2: name = "", index } of text.matchAll(PLACEHOLDER)) {
    if (known.includes(name.toLowerCase())) continue;
    const line = text.slice(0, index).split("\n").length;
    throw invalid(`${path}:${line}`, `there is no value "${name}"`, suggest(name, known));
  }
  return text;
}

/** Throws if one of the project's templates is misnamed, or names a value that does not exist. */
export function loadTemplates(config: SearchConfig): Templates {
  const dir = templatesDir(config);
  const templates = Object.fromEntries(NAMES.map((name) => [name, bundled(name)])) as Templates;
  for (const file of listFolder(dir).filter((name) => /^(?!\.|readme\.).*\.(md|txt)$/i.test(name))) {
    const files = NAMES.map((one) => `${one}.md`);
    const name = NAMES[files.indexOf(file.toLowerCase())];
    if (!name) throw new TrialbookError("invalid", `${join(dir, file)} is not a prompt's name`, suggest(file, files));
    templates[name] = readTemplate(join(dir, file), [
      ...VALUES,
      ...(OPERATORS.includes(name as Operator) ? PARTS : []),
    ]);
  }
  return templates;
}

/** Copies the built-in templates into the project, to be edited. One that is there already is kept. */
export function copyTemplates(config: SearchConfig): { path: string; created: boolean }[] {
  mkdirSync(templatesDir(config), { recursive: true });
  return NAMES.map((name) => {
    const path = join(templatesDir(config), `${name}.md`);
    const created = !existsSync(path);
    if (created) writeFileSync(path, bundled(name));
    return { path, created };
  });
}

/**
 * A line that names an empty value is left out. A `## ` section is left out if its heading is, or if nothing is under
 * it. Values go in last and once, so what a candidate wrote is never read as a template.
 */
function fill(template: string, values: Record<string, Values[keyof Values]>): string {
  const given = (name = ""): Values[keyof Values] => values[name.toLowerCase()];
  const isKept = (line: string): boolean => line.matchAll(PLACEHOLDER).every(([, , name]) => given(name));
  const sections = template.split(/^(?=## )/m).map((section) => {
    const [heading = "", ...body] = section.split("\n");
    const empty = !isKept(heading) || !body.some((line) => line.trim() && isKept(line));
    return heading.startsWith("## ") && empty ? "" : [heading, ...body].filter(isKept).join("\n");
  });
  return sections
    .join("")
    .replace(/\n{3,}/g, "\n\n")
    .trim()
    .replace(PLACEHOLDER, (_whole, condition: string | undefined, name: string) => (condition ? "" : `${given(name)}`));
}

export function fillTemplate(templates: Templates, name: Operator | "edit", values: Values): string {
  const parts = Object.fromEntries(PARTS.map((part) => [part, fill(templates[part], values)]));
  return `${fill(templates[name], { ...values, ...parts })}\n`;
}
