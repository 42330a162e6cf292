import { statSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import type { Command } from "commander";
import { placementOf } from "../../runner/process/run-folders";
import { type EventField, shapeFlaw, vocabulary } from "../../runs/events/vocabulary";
import { filesOfFolder, placeArtifact } from "../../runs/run/artifacts";
import { suggest, TrialbookError } from "../../system/errors";
import { realPath } from "../../system/files";
import { type Json, type JsonObject, parseJson, stringifyJson } from "../../system/formats/json";
import { withExamples } from "../command";
import { stdout } from "../output";

const TEXT_KINDS = ["text", "a name", "text or a list of parts"];

/** A text field takes its word as it is. Others take JSON, or numbers as bc, awk and printf write them. */
function fieldValue(field: EventField | undefined, word: string): Json {
  if (field && TEXT_KINDS.includes(field.kind)) return word;
  try {
    return parseJson(word);
  } catch {
    if (/^-?nan$/i.test(word)) return Number.NaN;
    const number = Number(word.replace(/^([+-]?)inf$/i, "$1Infinity"));
    return field && /^[+-]?(\.?\d|inf$)/i.test(word) && !/^0[a-z]/i.test(word) && !Number.isNaN(number) ? number : word;
  }
}

/** Words are `--field value`, `--field=value` or `field=value`; the others fill the type's remaining fields in order. */
function readFields(type: string, words: string[]): JsonObject {
  const fields = vocabulary.get(type);
  const field = (name: string): EventField | undefined => fields?.find((candidate) => candidate.name === name);
  const named = new Map<string, string>();
  const positional: string[] = [];
  for (let word = words.shift(); word !== undefined; word = words.shift()) {
    const [, dashes, key = "", inline] = /^(--)?([a-z][\w-]*)(?:=(.*))?$/is.exec(word) ?? [];
    const name = key.replaceAll("-", "_");
    if (dashes && fields && !field(name)) {
      const hint = suggest(
        name,
        fields.map((known) => known.name),
      );
      throw new TrialbookError("usage", `a ${type} event has no field "${name}"`, hint);
    }
    const isNamed = dashes || (inline !== undefined && (!fields || field(name)));
    const value = isNamed ? (inline ?? words.shift()) : word;
    if (value === undefined) throw new TrialbookError("usage", `${word} needs a value`, `Write it as ${word} VALUE.`);
    if (isNamed) named.set(name, value);
    else positional.push(value);
  }
  const open = (fields ?? []).filter(({ name }) => !named.has(name));
  const entries = positional.map((word, index) => {
    const name = open[index]?.name;
    if (name) return [name, word] as const;
    throw new TrialbookError(
      "usage",
      `"${word}" is not a field of a ${type} event`,
      "Write it as --field VALUE, and quote text.",
    );
  });
  return Object.fromEntries([...entries, ...named].map(([name, word]) => [name, fieldValue(field(name), word)]));
}

/** Copies the file or folder into the run, and returns the fields that describe the copy. Each step has its own. */
function copyArtifact(path: string, step: Json | undefined): JsonObject {
  const runDir = process.env.ADB_RUN_DIR;
  if (!runDir) throw new TrialbookError("usage", "ADB_RUN_DIR is not set", "Call emit artifact from inside a run.");
  const origin = resolve(path);
  const stats = statSync(origin, { throwIfNoEntry: false });
  if (!stats?.isFile() && !stats?.isDirectory())
    throw new TrialbookError("not_found", `${origin} is not a file`, "Write it first, then emit it.");
  const artifacts = join(runDir, "artifacts");
  const folders = { runDir, cwd: process.cwd(), checkpointDir: artifacts, frozen: false };
  const place = join(runDir, placementOf(folders, path)?.path ?? join("artifacts", basename(origin)));
  const target = typeof step === "number" ? join(dirname(place), `step-${step}`, basename(place)) : place;
  for (const name of stats.isFile() ? [""] : filesOfFolder(origin)) {
    const [from, to] = [join(origin, name), join(target, name)];
    if (realPath(from) !== realPath(to)) placeArtifact(from, to, false);
  }
  // Absolute, so that the runner cannot take it for a file of the same name in the working folder.
  return { path: target, ...(stats.isFile() && { bytes: stats.size }) };
}

export function define(command: Command): void {
  withExamples(
    command,
    '"$TRIALBOOK" emit metric loss 0.25 --step 3',
    '"$TRIALBOOK" emit status "loading data"',
    '"$TRIALBOOK" emit artifact plots/loss.png --name "Loss curve"',
  )
    .argument("<type>", `${[...vocabulary.keys()].join(", ")}, or a type of your own`)
    .argument("[fields...]", "the required fields in order, and --field VALUE for any")
    .passThroughOptions()
    .action((type: string, words: string[]) => {
      const fields = readFields(type, words);
      const path = type === "artifact" && typeof fields.path === "string" ? fields.path : undefined;
      const event = { type, ...(path && { name: basename(path) }), ...fields };
      const flaw = type.startsWith("run.") ? "run.* types are the runner's own" : shapeFlaw(event);
      if (flaw)
        throw new TrialbookError("usage", `cannot emit that ${type} event: ${flaw}`, "See trialbook emit --help.");
      stdout.line(stringifyJson({ ...event, ...(path && copyArtifact(path, fields.step)) }));
    });
}
