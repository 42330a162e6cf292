// Gathers the files of a source: each is read once, for its hash and for what must be known before it is stored.
import { readFileSync } from "node:fs";
import { type Origin, type SourceManifest, sourceId } from "../runs/sources";
import { sha256 } from "../system/hash";
import type { Secrets } from "../system/secrets";
import { isClosed, looksPrivate } from "./private";

export interface FrozenSource {
  source: string;
  manifest: SourceManifest;
  origins: Map<string, Origin>;
  /** What the person should know at launch. */
  warnings: string[];
}

export const isExecutable = (mode: number): boolean => (mode & 0o100) !== 0;

/** A larger file is data, and is not searched for keys. */
const LARGEST_SEARCHED = 1_000_000;

export class Gathering {
  private readonly files: SourceManifest["files"] = {};
  private readonly origins = new Map<string, Origin>();

  constructor(private readonly secrets: Secrets) {}

  /** `from` is where the file is now, or its content. Gives its text, or none if it is large. */
  add(path: string, from: string | Buffer, mode: number): string {
    const bytes = typeof from === "string" ? readFileSync(from) : from;
    const text = bytes.length <= LARGEST_SEARCHED ? bytes.toString() : "";
    const isPrivate = isClosed(mode) || looksPrivate(path, text) || this.secrets.surelyIn(text) !== undefined;
    this.files[path] = { sha256: sha256(bytes), executable: isExecutable(mode) };
    this.origins.set(path, { from, mode, isPrivate });
    return text;
  }

  get privatePaths(): string[] {
    return [...this.origins].flatMap(([path, { isPrivate }]) => (isPrivate ? path : []));
  }

  finish(settings: Omit<SourceManifest, "files">, warnings: string[]): FrozenSource {
    const manifest = { files: this.files, ...settings };
    return { source: sourceId(manifest), manifest, origins: this.origins, warnings };
  }
}
