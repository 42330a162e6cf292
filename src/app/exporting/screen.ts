// Keeps secrets out of an export. Runs were masked when they were recorded, but by what was known then.
import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { PLAIN_WORKLOAD } from "../../catalog/workload/workload";
import { nearbyEnvFiles, type Placed, variablesOfFiles } from "../../runner/process/env-file";
import { looksPrivate } from "../../source/private";
import { TrialbookError } from "../../system/errors";
import { type JsonObject, stringifyJson, tryParseObject } from "../../system/formats/json";
import type { Env } from "../../system/places";
import { Secrets } from "../../system/secrets";
import type { Caller } from "../operation";
import { knownTokens } from "../serving/token";

/** A larger file is judged by its name alone. */
const LARGEST_SEARCHED = 50_000_000;

/** A short password may happen to be a part of these, which must stay what they are. */
const IDENTITY =
  /^(id|runs?|batch|conditions?|source|experiment|project|(realized_)?params|previous_attempt|ts|\w+_at)$/;

function envFilesOf(placed: Placed, env: Env): Env[] {
  try {
    return variablesOfFiles(placed, env);
  } catch (error) {
    if (error instanceof TrialbookError) return [...nearbyEnvFiles(placed).values()];
    throw error;
  }
}

export class Screen {
  /** How many events and records it has masked something in. */
  masked = 0;
  private readonly secrets: Secrets;

  /** Knows the caller's secrets and tokens, and those in the env files of the caller's folder and of `batches`. */
  constructor({ env, cwd, project }: Caller, batches: readonly Placed[]) {
    const here = { project_dir: project?.root ?? cwd, experiment_dir: cwd, workload: PLAIN_WORKLOAD };
    const key = ({ experiment_dir, workload }: Placed): string => join(experiment_dir, workload.env_file ?? "");
    const places = new Map([here, ...batches].map((placed) => [key(placed), placed]));
    const files = [...places.values()].flatMap((placed) => envFilesOf(placed, env));
    const tokens = knownTokens(env).map((token) => ({ TRIALBOOK_TOKEN: token }));
    const declared = batches.flatMap(({ workload }) => workload.secrets ?? []);
    this.secrets = new Secrets([...files, env, ...tokens], [...new Set(declared)]);
  }

  /** The name of a secret that is in it for sure. */
  secretIn(value: JsonObject): string | undefined {
    const texts = stringifyJson(value).match(/"(?:[^"\\]|\\.)*"/g) ?? [];
    return this.secrets.surelyIn(texts.map((text) => JSON.parse(text)).join("\n"));
  }

  /** Why the file must stay behind, if it must. */
  objection(file: string, name: string): string | undefined {
    const text = statSync(file).size <= LARGEST_SEARCHED ? readFileSync(file, "utf8") : "";
    const secret = this.secrets.surelyIn(text);
    return secret ? `it holds the secret ${secret}` : looksPrivate(name, text) ? "it looks private" : undefined;
  }

  record(value: JsonObject): JsonObject {
    const entries = Object.entries(value).map(([key, own]) => [
      key,
      IDENTITY.test(key) ? own : this.secrets.maskJson(own),
    ]);
    const masked = Object.fromEntries(entries);
    if (Bun.deepEquals(masked, value)) return value;
    this.masked++;
    return masked;
  }

  /** A file of JSON lines. Those with no secret stay as they are, to the byte. */
  lines(text: string): string {
    // JSON spells some characters with a backslash.
    const isSuspect = (part: string): boolean => part.includes("\\") || this.secrets.foundIn(part) !== undefined;
    if (!this.secrets.any || !isSuspect(text)) return text;
    const screened = text.split("\n").map((line) => {
      if (!isSuspect(line)) return line;
      const value = tryParseObject(line);
      if (!value) return this.secrets.mask(line);
      const masked = this.record(value);
      return masked === value ? line : stringifyJson(masked);
    });
    return screened.join("\n");
  }
}
