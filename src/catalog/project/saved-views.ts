// Views of the workspace that were saved under a name: saved-views/NAME.yaml, which holds the fields of the address.
import { existsSync, mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { stringify, visit } from "yaml";
import * as z from "zod";
import { type Damage, suggest, TrialbookError } from "../../system/errors";
import { listFolder, writeAtomic } from "../../system/files";
import { MAX_YAML_BYTES, YamlFile } from "../../system/formats/yaml";
import { hasRealFolder } from "./confined";
import type { Project } from "./project";

const VIEWS_FOLDER = "saved-views";

const texts = z.union([z.string(), z.array(z.string())]).transform((given) => [given].flat());
/** The address has these as one text, and a person may well write a list. */
const commas = texts.transform((names) => names.join());
const filters = texts.transform((all) => (all.length > 1 ? all.map((one) => `(${one})`) : all).join(" and "));
const one = z.string();
const flag = z.stringbool().transform((isOn) => (isOn ? "1" : null));

const FIELDS = {
  ...{ where: filters, experiment: texts, state: texts, tag: texts, group: commas, sort: commas, columns: commas },
  ...{ limit: one, show: one, find: one, x: one, smooth: one, band: one, log: flag, outliers: flag },
  ...{ zoom: texts, hide: commas },
};
const NAME = /^[\p{L}\p{N}][\p{L}\p{M}\p{N} _.,+=()-]{0,59}$/u;
const EXTENSION = /\.ya?ml$/i;

const schema = z.strictObject(Object.fromEntries(Object.entries(FIELDS).map(([name, type]) => [name, type.nullish()])));

export interface SavedView {
  name: string;
  /** What follows `/runs?`. */
  query: string;
}

export interface SavedViews {
  views: SavedView[];
  problems: Damage[];
}

function queryOf(file: YamlFile): string {
  // An address holds text alone, and the tag `1.10` is not `1.1`.
  visit(file.document, {
    Scalar(_key, node) {
      if (node.value !== null) node.value = node.source;
    },
  });
  const query = new URLSearchParams();
  for (const [name, given] of Object.entries(file.read(schema)))
    for (const value of [given ?? []].flat()) query.append(name, value);
  return query.toString();
}

/** By name, the paths of the project's views. */
function filesOf({ root }: Project): Map<string, string> {
  const names = hasRealFolder(root, VIEWS_FOLDER) ? listFolder(join(root, VIEWS_FOLDER)).sort() : [];
  return new Map(
    names
      .filter((name) => EXTENSION.test(name))
      .map((name) => [name.replace(EXTENSION, ""), join(root, VIEWS_FOLDER, name)]),
  );
}

/** A file that cannot be read is one of the problems, and hides no other. */
export function readViews(project: Project): SavedViews {
  const found: SavedViews = { views: [], problems: [] };
  for (const [name, path] of filesOf(project)) {
    try {
      found.views.push({ name, query: queryOf(new YamlFile(path)) });
    } catch (error) {
      if (!(error instanceof TrialbookError)) throw error;
      found.problems.push({
        path,
        message: [error.message.replace(path, "").replace(/^:\s*/, ""), error.hint].join(". "),
      });
    }
  }
  return found;
}

/** What is ticked, and the page that is open, are no part of a view. */
export function writeView(project: Project, view: SavedView, replace: boolean): SavedView {
  const name = view.name.trim();
  if (!NAME.test(name)) {
    const hint = "Use up to 60 letters, digits, spaces and _ . , + = ( ) -, starting with a letter or a digit.";
    throw new TrialbookError("usage", "that name cannot be a view's", hint);
  }
  const path = filesOf(project).get(name) ?? join(project.root, VIEWS_FOLDER, `${name}.yaml`);
  if (!replace && existsSync(path)) {
    throw new TrialbookError(
      "conflict",
      `there is a view named "${name}"`,
      'Choose another name, or send "replace": true.',
    );
  }
  const query = new URLSearchParams(view.query);
  const fields = Object.fromEntries(
    Object.keys(FIELDS).flatMap((field) => {
      const values = query.getAll(field).filter(Boolean);
      return values.length > 0 ? [[field, values.length > 1 ? values : values[0]]] : [];
    }),
  );
  const text = stringify(fields, { lineWidth: 0 });
  if (Buffer.byteLength(text) > MAX_YAML_BYTES) {
    throw new TrialbookError("too_large", "the view is over the limit of 256 KiB", "Shorten its filter or its lists.");
  }
  const saved = { name, query: queryOf(new YamlFile(path, text)) };
  mkdirSync(join(project.root, VIEWS_FOLDER), { recursive: true });
  writeAtomic(path, text);
  return saved;
}

export function removeView(project: Project, name: string): void {
  const files = filesOf(project);
  const path = files.get(name);
  if (!path)
    throw new TrialbookError("not_found", `there is no view named "${name}"`, suggest(name, [...files.keys()]));
  rmSync(path);
}
