// Finds the files in the reply of a model that has no tools.
import MarkdownIt from "markdown-it";
import { PARAMS_FILE } from "../problems/contract";
import { CANDIDATE_NOTES } from "../records/layout";

/**
 * By name: the solution, notes.md and perhaps params.json. Undefined if there is no code. Models seldom keep to a
 * format, so the solution is the last block whose fence names its file, or else the longest.
 */
export function filesIn(reply: string, solution: string): Record<string, string> | undefined {
  const tokens = new MarkdownIt().parse(reply.replace(/^.*<\/think>/s, ""), {});
  const blocks = tokens.filter(({ type, content }) => type === "fence" && content.trim());
  const isParams = ({ info }: (typeof blocks)[number]): boolean =>
    info.includes(PARAMS_FILE) || (info.trim() === "json" && !solution.endsWith(".json"));
  const others = blocks.filter((block) => !isParams(block));
  const code =
    others.findLast(({ info }) => info.includes(solution)) ??
    others.toSorted((a, b) => a.content.length - b.content.length).at(-1);
  if (!code) return undefined;
  const params = blocks.findLast(isParams);
  const notes = tokens.find(({ type }, index) => type === "inline" && tokens[index - 1]?.type === "paragraph_open");
  return {
    [solution]: code.content,
    [CANDIDATE_NOTES]: `${notes?.content ?? ""}\n`,
    ...(params && { [PARAMS_FILE]: params.content }),
  };
}
