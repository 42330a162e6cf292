// notes.json: a run's tags and note. Anyone may edit it, one at a time.

import { existsSync } from "node:fs";
import { TrialbookError } from "../../system/errors";
import { readRecord, writeRecord } from "../../system/files";
import { waitForLock } from "../../system/ownership/lock";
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
  /** What the editor was looking at. Then only what differs from that is changed, and others' edits since are kept. */
  was?: Partial<Notes>;
}

export const NOTES_FILE = "notes.json";
const LOCK_WAIT_MS = 30_000;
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

const tidied = (note: string): string => note.replaceAll("\r\n", "\n").trimEnd();

function editedTags(stored: string[], { tags, add = [], remove = [], was }: NotesEdit): string[] {
  const [given, seen] = [new Set(splitTags(tags ?? stored)), new Set(splitTags(was?.tags ?? stored))];
  const present = new Set(splitTags(stored));
  const kept = tags ? [...given.difference(seen.difference(present)), ...present.difference(seen)] : present;
  return [...new Set([...kept, ...splitTags(add)]).difference(new Set(splitTags(remove)))];
}

/** If both the editor and someone else have changed it, it has both texts. */
function editedNote(stored: string, { note, was }: NotesEdit): string {
  const [present, given, seen] = [stored, note ?? stored, was?.note ?? stored].map(tidied) as [string, string, string];
  if (note === undefined || given === seen) return present;
  return present === seen || given.includes(present) ? given : tidied(`${present}\n\n${given}`);
}

export async function editNotes(home: Home, run: RunRef, edit: NotesEdit): Promise<Notes> {
  const runDir = home.runDir(run);
  if (!existsSync(runDir)) {
    throw new TrialbookError("conflict", `run ${run.id} has not started`, "Tag it, or write its note, once it has.");
  }
  const edited = (): Notes => {
    const stored = readNotes(runDir);
    return checked({ tags: editedTags(stored.tags, edit), note: editedNote(stored.note, edit) });
  };
  // A refusal writes nothing, not even the lock.
  edited();
  using lock = await waitForLock(`${runDir}/control/notes.lock`, LOCK_WAIT_MS);
  if (!lock) throw new TrialbookError("conflict", `another command is editing the notes of ${run.id}`, "Try again.");
  const notes = edited();
  writeRecord(`${runDir}/${NOTES_FILE}`, notes);
  noteChanges(home, [run]);
  return notes;
}
