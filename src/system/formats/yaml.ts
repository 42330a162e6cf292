// Reads YAML that a person wrote, and checks it against a schema. Every error names the file, the line and the fix.
import { readFileSync, statSync } from "node:fs";
import prettyBytes from "pretty-bytes";
import { Composer, type CST, type Document, isMap, isNode, isScalar, Lexer, LineCounter, Parser, visit } from "yaml";
import type * as z from "zod";
import { messageOf, suggest, TrialbookError } from "../errors";
import { asWritten, type Spelled } from "./floats";

export const MAX_YAML_BYTES = 256 * 1024;
const MAX_YAML_DEPTH = 200;

export type YamlPath = readonly PropertyKey[];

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
    // The library's own check for repeated keys takes time by the square of their number.
    const composer = new Composer({ intAsBigInt: true, uniqueKeys: false });
    const [first, second] = composer.compose(this.tokens(source), true, source.length);
    this.document = first as Document;
    const [error] = this.document.errors;
    if (error && pasted) {
      const what = pasted[0] === "```" ? "a Markdown fence" : "a no-break space";
      throw this.errorAtOffset(pasted.index, `this line has ${what}`, "Remove it, or type an ordinary space.");
    }
    if (error) {
      const general = "Check the indentation, and quote text that holds : # [ { or *.";
      const hint = error.code === "TAB_AS_INDENT" ? "Indent with spaces." : general;
      throw this.errorAtOffset(error.pos[0], error.message, hint);
    }
    if (second) {
      const message = "the file holds more than one YAML document";
      throw this.errorAtOffset(second.range[0], message, "Keep one document in the file.");
    }
    visit(this.document, {
      Map: (_key, { items }) => {
        const seen = new Set<unknown>();
        for (const key of items.map((item) => item.key).filter(isScalar)) {
          if (seen.has(key.value)) {
            throw this.errorAtOffset(key.range?.[0] ?? 0, "Map keys must be unique", "Keep one of the two keys.");
          }
          seen.add(key.value);
        }
      },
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

  /** The file's value, in which `1.0` is not `1`. Call it once `read` has passed. */
  spelled(): Spelled {
    const copy = this.document.clone();
    visit(copy, {
      Scalar(key, node) {
        if (key !== "key") node.value = asWritten(node.value, node.source);
      },
    });
    return copy.toJS();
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

  /** Stops at the limit of nesting, before anything is built or walked. */
  private *tokens(source: string): Generator<CST.Token> {
    const parser = new Parser(this.lines.addNewLine);
    this.lines.addNewLine(0);
    for (const lexeme of new Lexer().lex(source)) {
      yield* parser.next(lexeme);
      // The stack also holds the document, and the scalar that is being read.
      if (parser.stack.length > MAX_YAML_DEPTH + 2) {
        const message = `the nesting is over the limit of ${MAX_YAML_DEPTH} levels`;
        throw this.errorAtOffset(parser.offset, message, "Look for a bracket that is not closed.");
      }
    }
    yield* parser.end();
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
        const flaw = issue.input === undefined ? "is missing" : `cannot be "${given}"`;
        return this.error(issue.path, `${name} ${flaw}`, suggest(given, issue.values.map(String)));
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
