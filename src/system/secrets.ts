// Finds secret values in an environment and masks them in text.
import { isObject, type Json } from "./formats/json";
import type { Env } from "./places";

const SECRET_NAME =
  /(_(KEY|TOKEN|SECRET|PASS|PWD)|APIKEY|PASSWORD|PASSWD|PASSPHRASE|^AWS_ACCESS_KEY_ID|SECRET_KEY_BASE)$/i;
/** The key of a mapping, and a tokenizer's token. */
const PLAIN_NAME =
  /(^|_)((METRIC|SCORE|LOSS|SORT|GROUP|LABEL|TARGET|TEXT|INPUT|OUTPUT|CACHE|PARTITION)_KEY|(BOS|EOS|PAD|UNK|SEP|MASK|STOP)_TOKEN)$/i;
/** They lead to credentials, and are none themselves. */
const LEADS_TO_SECRET = /^(GOOGLE_APPLICATION_CREDENTIALS|SSH_AUTH_SOCK)$/;
const LOGIN = /:\/\/([^/\s]+)@/;
const READS_AS_NAME = /^[a-z]+\d{0,3}([_./-][a-z]*\d{0,3})*$/i;

export function looksSecret(name: string): boolean {
  return SECRET_NAME.test(name) && !PLAIN_NAME.test(name);
}

/** Whether code that is not trusted must go without that variable. */
export function isCredential(name: string, value = ""): boolean {
  return looksSecret(name) || LEADS_TO_SECRET.test(name) || LOGIN.test(value);
}

/** Shorter values are too likely to be ordinary text, unless they are declared. */
const SHORTEST_GUESSED = 12;
const SHORTEST_PASSWORD = 6;

/** What to hide of a variable that is not declared. A doubtful value may as well be the name of a metric or a table. */
function guess(name: string, value: string): { sure?: string[]; doubtful?: string[] } {
  const login = LOGIN.exec(value)?.[1];
  const password = login?.slice(login.indexOf(":") + 1) ?? "";
  if (password.length >= SHORTEST_GUESSED) return { sure: [value, password] };
  if (login?.includes(":")) return { sure: [value, `${login}@`] };
  const isShort = value.length < SHORTEST_GUESSED;
  const isPassword = /(PASSWORD|PASSWD|PWD)$/i.test(name) && value.length >= SHORTEST_PASSWORD;
  if (!looksSecret(name) || (isShort && !isPassword)) return {};
  const isAnyKey = /_KEY$/i.test(name) && !/API|ACCESS|SECRET|PRIVATE|AUTH/i.test(name);
  return isShort || (isAnyKey && READS_AS_NAME.test(value)) ? { doubtful: [value] } : { sure: [value] };
}

function anyOf(values: Iterable<string>): RegExp | undefined {
  const longestFirst = [...values].sort((a, b) => b.length - a.length);
  return longestFirst.length > 0 ? new RegExp(longestFirst.map(RegExp.escape).join("|"), "g") : undefined;
}

export class Secrets {
  /** Each value to hide, with the name of its variable. */
  private readonly names = new Map<string, string>();
  private readonly pattern: RegExp | undefined;
  /** Without the doubtful ones. */
  private readonly surePattern: RegExp | undefined;

  /** Hides the `declared` variables, long values under a name that suggests a secret, and passwords in addresses. */
  constructor(envs: Env | readonly Env[], declared: readonly string[] = []) {
    const certain = new Set<string>();
    for (const [name, value] of [envs].flat().flatMap((env) => Object.entries(env))) {
      if (!value?.trim()) continue;
      const { sure = [], doubtful = [] } = declared.includes(name) ? { sure: [value] } : guess(name, value);
      // Output is recorded line by line, so a key of several lines is hidden line by line too.
      const lines = sure.flatMap((text) => text.split(/[\r\n]+/)).filter((line) => line.trim().length >= 8);
      for (const text of [...sure, ...lines]) certain.add(text.trim());
      for (const text of [...sure, ...lines, ...doubtful]) this.names.set(text.trim(), name);
    }
    this.pattern = anyOf(this.names.keys());
    this.surePattern = anyOf(certain);
  }

  get any(): boolean {
    return this.pattern !== undefined;
  }

  anyIn(bytes: Buffer): boolean {
    return this.names.keys().some((value) => bytes.includes(value));
  }

  /** The name of the first secret in `text`. */
  foundIn(text: string, pattern = this.pattern): string | undefined {
    const value = pattern && text.match(pattern)?.[0];
    return value === undefined ? undefined : this.names.get(value);
  }

  /** The same, where a wrong guess would refuse or hide something. */
  surelyIn(text: string): string | undefined {
    return this.surePattern && this.foundIn(text, this.surePattern);
  }

  mask(text: string): string {
    return this.masked(text, this.pattern);
  }

  /** For names and code, which a wrong guess would spoil. */
  maskSure(text: string): string {
    return this.masked(text, this.surePattern);
  }

  /** Keys, and what stands under `type` and `name`, are names. */
  maskJson<T extends Json>(value: T): T {
    if (!this.pattern) return value;
    if (typeof value === "string") return this.mask(value) as T;
    if (Array.isArray(value)) return value.map((item) => this.maskJson(item)) as T;
    if (!isObject(value)) return value;
    const entries = Object.entries(value).map(([key, item]) => {
      const isName = typeof item === "string" && (key === "name" || key === "type");
      return [this.maskSure(key), isName ? this.maskSure(item) : this.maskJson(item)];
    });
    return Object.fromEntries(entries);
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

  private masked(text: string, pattern: RegExp | undefined): string {
    return pattern ? text.replace(pattern, (value) => `[masked ${this.names.get(value)}]`) : text;
  }
}
