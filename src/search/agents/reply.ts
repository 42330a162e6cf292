// Finds the files in the reply of a model that has no tools.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import MarkdownIt from "markdown-it";
import { PARAMS_FILE } from "../problems/contract";
import { CANDIDATE_NOTES } from "../records/layout";
import type { AgentCall, TreeFiles } from "./agent";

interface ReplyBlock {
  info: string;
  content: string;
  /** The last line of the text just before it. */
  label: string;
}

/** Its fenced blocks, and its first paragraph. */
function parseReply(reply: string): { blocks: ReplyBlock[]; notes: string } {
  const tokens = new MarkdownIt().parse(reply.replace(/^.*<\/think>/s, ""), {});
  const blocks = tokens.flatMap(({ type, info, content }, index) => {
    const before = tokens[index - 2];
    const label = before?.type === "inline" ? (before.content.split("\n").at(-1) as string) : "";
    return type === "fence" && content.trim() ? [{ info, content, label }] : [];
  });
  const notes = tokens.find(({ type }, index) => type === "inline" && tokens[index - 1]?.type === "paragraph_open");
  return { blocks, notes: `${notes?.content ?? ""}\n` };
}

/**
 * By name: the solution, notes.md and perhaps params.json. Undefined if there is no code. Models seldom keep to a
 * format, so the solution is the last block whose fence names its file, or else the longest.
 */
export function filesIn(reply: string, solution: string): Record<string, string> | undefined {
  const { blocks, notes } = parseReply(reply);
  const isParams = ({ info }: ReplyBlock): boolean =>
    info.includes(PARAMS_FILE) || (info.trim() === "json" && !solution.endsWith(".json"));
  const others = blocks.filter((block) => !isParams(block));
  const code =
    others.findLast(({ info }) => info.includes(solution)) ??
    others.toSorted((a, b) => a.content.length - b.content.length).at(-1);
  if (!code) return undefined;
  const params = blocks.findLast(isParams);
  return {
    [solution]: code.content,
    [CANDIDATE_NOTES]: notes,
    ...(params && { [PARAMS_FILE]: params.content }),
  };
}

const REPLACEMENT = /^<{5,9} ?SEARCH *\n(.*?)^={5,9} *\n(.*?)^>{5,9} ?REPLACE *$/gms;

/** The file that a block is for: a path in its fence or on the line above, or else the only file that there is. */
function pathOf({ info, label }: ReplyBlock, { editable }: TreeFiles): string | undefined {
  const words = [info, label]
    .flatMap((text) => text.split(/[\s`*"':=(),]+/))
    .map((word) => word.replace(/^\.\/|\.$/g, ""));
  const known =
    words.find((word) => editable.includes(word)) ??
    editable.find((path) => path.includes(" ") && label.includes(path));
  const alone =
    /^[\s`*#]*([\w./-]+\.\w+)[\s`*:]*$/.exec(label)?.[1] ?? /(?:^|[\s:])([\w./-]+\.\w+)$/.exec(info.trim())?.[1];
  return known ?? alone;
}

/** The file's new text. Undefined if a replacement does not fit in exactly one place. */
function rewritten(old: string, block: string): string | undefined {
  const asInFile = (text: string): string => (old.includes("\r\n") ? text.replaceAll("\n", "\r\n") : text);
  const replacements = [...block.matchAll(REPLACEMENT)];
  if (replacements.length === 0) return asInFile(block);
  let text = old.endsWith("\n") || old === "" ? old : old + asInFile("\n");
  for (const [, found = "", wanted = ""] of replacements) {
    // By whole lines: `x = 1` is not found in `max = 1`.
    const parts = `\n${text}`.split(`\n${asInFile(found)}`);
    if (parts.length !== 2) return undefined;
    text = parts.join(`\n${asInFile(wanted)}`).slice(1);
  }
  return text;
}

function editTree(reply: string, tree: TreeFiles): string | undefined {
  const { blocks, notes } = parseReply(reply);
  const edited = new Map<string, string>();
  let path: string | undefined;
  for (const block of blocks) {
    const isReplacement = block.content.search(REPLACEMENT) >= 0;
    const only = tree.editable.length === 1 && (isReplacement || blocks.length === 1) ? tree.editable[0] : undefined;
    path = pathOf(block, tree) ?? only ?? (isReplacement ? path : undefined);
    if (path === undefined) continue;
    const text = rewritten(edited.get(path) ?? tree.read(path) ?? "", block.content);
    if (text === undefined) return `a replacement in the reply does not fit ${path} in exactly one place`;
    edited.set(path, text);
  }
  if (edited.size === 0) return "the reply holds no block of code that names its file";
  for (const [name, text] of [...edited, [tree.notes, notes] as const]) tree.write(name, text);
  return undefined;
}

/** Writes what a reply holds into the call's folder. Says what is wrong with the reply, if it cannot. */
export function deliverReply(reply: string, { tree, dir, solution }: AgentCall): string | undefined {
  if (tree) return editTree(reply, tree);
  const files = filesIn(reply, solution);
  for (const [name, text] of Object.entries(files ?? {})) writeFileSync(join(dir, name), text);
  return files ? undefined : "the reply holds no block of code";
}
