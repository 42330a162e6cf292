// Finds secret values in an environment and masks them in text.
import { type Json, mapStrings } from "./formats/json";
import type { Env } from "./places";

export function looksSecret(name: string): boolean {
  return /_(KEY|TOKEN|SECRET|PASSWORD)$/i.test(name);
}

/** Shorter values are too likely to be ordinary text, unless they are declared. */
const SHORTEST_GUESSED = 12;

export class Secrets {
  /** Each value to hide, with the name of its variable. */
  private readonly names = new Map<string, string>();
  private readonly pattern: RegExp | undefined;

  /** Hides the `declared` variables, and long values under a name that suggests a secret. */
  constructor(env: Env, declared: readonly string[] = []) {
    for (const [name, value] of Object.entries(env)) {
      if (!value?.trim()) continue;
      if (!declared.includes(name) && !(looksSecret(name) && value.length >= SHORTEST_GUESSED)) continue;
      this.names.set(value.trim(), name);
      // Output is recorded line by line, so a key of several lines is hidden line by line too.
      for (const line of value.split(/[\r\n]+/)) if (line.trim().length >= 8) this.names.set(line.trim(), name);
    }
    const longestFirst = [...this.names.keys()].sort((a, b) => b.length - a.length);
    if (longestFirst.length > 0) this.pattern = new RegExp(longestFirst.map(RegExp.escape).join("|"), "g");
  }

  get any(): boolean {
    return this.pattern !== undefined;
  }

  /** The name of the first secret in `text`. */
  foundIn(text: string): string | undefined {
    const value = this.pattern && text.match(this.pattern)?.[0];
    return value === undefined ? undefined : this.names.get(value);
  }

  mask(text: string): string {
    return this.pattern ? text.replace(this.pattern, (value) => `[masked ${this.names.get(value)}]`) : text;
  }

  maskJson<T extends Json>(value: T): T {
    return this.pattern ? (mapStrings(value, (text) => this.mask(text)) as T) : value;
  }

  /** How many characters at the end of unfinished text could be the start of a secret, and must be held back. */
  unsafeTail(text: string): number {
    let longest = 0;
    for (const value of this.names.keys()) {
      for (let size = Math.min(value.length, text.length); size > longest; size--) {
        if (text.endsWith(value.slice(0, size))) longest = size;
      }
    }
    return longest;
  }
}
