// notes.json: a run's tags and note. Anyone may replace it, and the last write wins.
import { existsSync } from "node:fs";
import { TrialbookError } from "../../system/errors";
import { readRecord, writeRecord } from "../../system/files";
import { noteChanges } from "../changes";
import type { Home, RunRef } from "../home";

export interface Notes {
  tags: string[];
  note: string;
}

/** What is left out stays as it is. `tags` replaces them all; `add` and `remove` apply after it. */
export interface NotesEdit extends Partial<Notes> {
  add?: string[];
  remove?: string[];
}

export const NOTES_FILE = "notes.json";
const MAX_TAGS = 50;
const MAX_TAG_LENGTH = 100;
const MAX_NOTE_LENGTH = 20_000;

export function readNotes(runDir: string): Notes {
  const path = `${runDir}/${NOTES_FILE}`;
  const { tags = [], note = "" } = readRecord(path) ?? {};
  if (Array.isArray(tags) && tags.every((tag) => typeof tag === "string") && typeof note === "string") {
    return { tags, note };
  }
  const hint = 'Write it as {"tags": ["best"], "note": "text"}, or remove it.';
  throw new TrialbookError("damaged", `cannot read ${path}: tags must be a list of text, and note text`, hint);
}

/** A comma always separates tags, wherever they are typed. */
function splitTags(given: readonly string[]): string[] {
  return given.flatMap((text) => text.split(",").map((tag) => tag.trim())).filter((tag) => tag !== "");
}

function checked(notes: Notes): Notes {
  const refuse = (message: string, hint: string): never => {
    throw new TrialbookError("usage", message, hint);
  };
  if (notes.tags.length > MAX_TAGS) refuse(`a run may have ${MAX_TAGS} tags at most`, "Remove some first.");
  if (notes.tags.some((tag) => tag.length > MAX_TAG_LENGTH || /\p{Cc}/u.test(tag))) {
    refuse(`a tag must be one line of up to ${MAX_TAG_LENGTH} characters`, "Put longer text in the note.");
  }
  if (notes.note.length > MAX_NOTE_LENGTH) throw noteTooLong();
  return notes;
}

function noteTooLong(): TrialbookError {
  const hint = "Put longer text in the experiment's README.";
  return new TrialbookError("usage", "the note is over the limit of 20,000 characters", hint);
}

/** Reads no further than a note could go, with room for the CRs and trailing blanks that it loses. */
export async function readNoteText(input: ReadableStream<Uint8Array<ArrayBuffer>>): Promise<string> {
  let text = "";
  for await (const piece of input.pipeThrough(new TextDecoderStream())) {
    text += piece;
    if (text.length > 10 * MAX_NOTE_LENGTH) throw noteTooLong();
  }
  return text;
}

export function editNotes(home: Home, run: RunRef, edit: NotesEdit): Notes {
  const runDir = home.runDir(run);
  if (!existsSync(runDir)) {
    throw new TrialbookError("conflict", `run ${run.id} has not started`, "Tag it, or write its note, once it has.");
  }
  const before = readNotes(runDir);
  const removed = new Set(splitTags(edit.remove ?? []));
  const tags = new Set(splitTags([...(edit.tags ?? before.tags), ...(edit.add ?? [])]));
  const note = (edit.note ?? before.note).replaceAll("\r\n", "\n").trimEnd();
  const notes = checked({ tags: [...tags.difference(removed)], note });
  writeRecord(`${runDir}/${NOTES_FILE}`, notes);
  noteChanges(home, [run]);
  return notes;
}
