// Reads YAML that a person wrote, and checks it against a schema. Every error names the file, the line and the fix.
import { readFileSync, statSync } from "node:fs";
import prettyBytes from "pretty-bytes";
import { type Document, isMap, isNode, isScalar, LineCounter, parseDocument, visit } from "yaml";
import type * as z from "zod";
import { messageOf, suggest, TrialbookError } from "./errors";

export const MAX_YAML_BYTES = 256 * 1024;

export type YamlPath = readonly PropertyKey[];

const syntaxHints: Record<string, string> = {
  DUPLICATE_KEY: "Keep one of the two keys.",
  MULTIPLE_DOCS: "Keep one document in the file.",
  TAB_AS_INDENT: "Indent with spaces.",
};

export class YamlFile {
  readonly document: Document;
  private readonly lines = new LineCounter();

  /** Parses `text`, or else reads the file. Integers beyond 2^53 become bigint. */
  constructor(
    readonly path: string,
    text: string = readSmallFile(path),
  ) {
    if (text.includes("\0")) {
      throw new TrialbookError("invalid", `${path}: the file is not UTF-8 text`, "Save it as UTF-8, not UTF-16.");
    }
    // YAML counts a lone CR as a line break, but the parser does not.
    const source = text.replace(/\r(?!\n)/g, "\n");
    const pasted = /^```|^ *\u00a0|^[^#"'\n]*:\u00a0/m.exec(source);
    this.document = parseDocument(source, { lineCounter: this.lines, intAsBigInt: true, prettyErrors: false });
    const [error] = this.document.errors;
    if (error && pasted) {
      const what = pasted[0] === "```" ? "a Markdown fence" : "a no-break space";
      throw this.errorAtOffset(pasted.index, `this line has ${what}`, "Remove it, or type an ordinary space.");
    }
    if (error) {
      const message = error.code === "MULTIPLE_DOCS" ? "the file holds more than one YAML document" : error.message;
      const hint = syntaxHints[error.code] ?? "Check the indentation, and quote text that holds : # [ { or *.";
      throw this.errorAtOffset(error.pos[0], message, hint);
    }
    visit(this.document, {
      Scalar(_key, node) {
        if (typeof node.value === "bigint" && Number.isSafeInteger(Number(node.value))) node.value = Number(node.value);
      },
    });
  }

  /** The file's value as `schema` reads it. An empty file is an empty mapping. */
  read<T>(schema: z.ZodType<T>): T {
    const result = schema.safeParse(this.value(), { reportInput: true, jitless: true });
    if (result.success) return result.data;
    throw this.explain(result.error.issues[0] as z.core.$ZodIssue, schema);
  }

  /** An error that points at the key or item that `at` leads to, or as near as exists. */
  error(at: YamlPath, message: string, hint: string | null): TrialbookError {
    for (let depth = at.length; depth > 0; depth--) {
      const parent = this.document.getIn(at.slice(0, depth - 1), true);
      const node = isMap(parent)
        ? parent.items.find(({ key }) => isScalar(key) && String(key.value) === at[depth - 1])?.key
        : this.document.getIn(at.slice(0, depth), true);
      if (isNode(node) && node.range) return this.errorAtOffset(node.range[0], message, hint);
    }
    return this.errorAtOffset(0, message, hint);
  }

  errorAtOffset(offset: number, message: string, hint: string | null): TrialbookError {
    return new TrialbookError("invalid", `${this.path}:${this.lines.linePos(offset).line || 1}: ${message}`, hint);
  }

  private value(): unknown {
    try {
      return this.document.toJS() ?? {};
    } catch (error) {
      throw this.error([], messageOf(error), "Quote text that starts with *, and write values out in full.");
    }
  }

  private explain(issue: z.core.$ZodIssue, schema: z.ZodType): TrialbookError {
    const name = issue.path.join(".") || "the file";
    switch (issue.code) {
      case "unrecognized_keys": {
        const key = issue.keys[0] as string;
        const known = keysAt(schema, issue.path);
        const where = issue.path.length > 0 ? ` in ${name}` : "";
        const hint = known.length > 0 ? suggest(key, known) : "Remove it.";
        return this.error([...issue.path, key], `unknown key "${key}"${where}`, hint);
      }
      case "invalid_type": {
        const kind = kinds[issue.expected] ?? issue.expected;
        if (issue.input === undefined) return this.error(issue.path, `${name} is missing`, `Add it, as ${kind}.`);
        return this.error(issue.path, `${name} must be ${kind}`, typeHints[issue.expected] ?? null);
      }
      case "invalid_value": {
        const given = String(issue.input);
        const problem = issue.input === undefined ? "is missing" : `cannot be "${given}"`;
        return this.error(issue.path, `${name} ${problem}`, suggest(given, issue.values.map(String)));
      }
      default: {
        const hint: unknown = issue.code === "custom" ? issue.params?.hint : undefined;
        return this.error(issue.path, `${name}: ${issue.message}`, typeof hint === "string" ? hint : null);
      }
    }
  }
}

const kinds: Record<string, string> = {
  string: "text",
  number: "a number",
  int: "a whole number",
  boolean: "true or false",
  array: "a list",
  object: "a mapping",
  record: "a mapping",
};

const typeHints: Record<string, string> = {
  string: "Put the value in quotes.",
  array: "Write it as [first, second].",
  object: "Write it as `key: value` lines, with a space after each colon.",
  record: "Write it as `key: value` lines, with a space after each colon.",
};

/** The parts of a schema's definition that lead to its children. */
interface SchemaParts {
  shape?: Record<PropertyKey, z.ZodType>;
  innerType?: z.ZodType;
  element?: z.ZodType;
  valueType?: z.ZodType;
  in?: z.ZodType;
  out?: z.ZodType;
  options?: z.ZodType[];
}

/** The keys that `schema` allows in the mapping at `path`. */
function keysAt(schema: z.ZodType | undefined, path: YamlPath): string[] {
  if (!schema) return [];
  const parts = schema.def as SchemaParts;
  const wrapped = parts.options ?? [parts.innerType, parts.in, parts.out].filter(Boolean);
  if (wrapped.length > 0) return [...new Set(wrapped.flatMap((inner) => keysAt(inner, path)))];
  const [first, ...rest] = path;
  if (first === undefined) return Object.keys(parts.shape ?? {});
  return keysAt(parts.shape?.[first] ?? parts.element ?? parts.valueType, rest);
}

function readSmallFile(path: string): string {
  const stats = statSync(path);
  if (!stats.isFile()) throw new TrialbookError("invalid", `${path} is not a regular file`, "Replace it with one.");
  if (stats.size > MAX_YAML_BYTES) {
    const limit = prettyBytes(MAX_YAML_BYTES, { binary: true });
    throw new TrialbookError("too_large", `${path} is over the limit of ${limit}`, "Move bulky values to other files.");
  }
  return new TextDecoder().decode(readFileSync(path));
}
