// Two long texts, shortened to the words in which they differ.
import { diffWordsWithSpace } from "diff";
import { sharedStart } from "./apart";
import { clip } from "./format";

export interface Piece {
  text: string;
  changed: boolean;
}

/** A shorter text can be read whole. */
export const LONG_TEXT = 120;
const CONTEXT = 40;
const LONGEST_CHANGE = 2000;
/** The search takes time in the square of this. Beyond it, all from the first change on reads as changed. */
const MOST_CHANGED_WORDS = 200;

function shortened({ text, changed }: Piece, at: number, { length }: Piece[]): Piece {
  if (changed || text.length <= 2 * CONTEXT) return { text: clip(text, LONGEST_CHANGE), changed };
  const [head, tail] = [at > 0 ? text.slice(0, CONTEXT) : "", at < length - 1 ? text.slice(-CONTEXT) : ""];
  return { text: `${head}…${tail}`.toWellFormed(), changed };
}

/** The pieces of each. Of what they share, only a few words beside each change are kept. */
export function changedWords(before: string, after: string): [Piece[], Piece[]] {
  const changes = diffWordsWithSpace(before, after, { maxEditLength: MOST_CHANGED_WORDS });
  const side = (whole: string, other: "added" | "removed"): Piece[] => {
    const shared = sharedStart(before, after);
    const pieces = changes?.map((change) => ({
      text: change[other] ? "" : change.value,
      changed: change.added || change.removed,
    })) ?? [
      { text: whole.slice(0, shared), changed: false },
      { text: whole.slice(shared), changed: true },
    ];
    return pieces.map(shortened).filter(({ text }) => text !== "");
  };
  return [side(before, "added"), side(after, "removed")];
}
