// A program's private folder for one call in the sandbox. Of all that the user keeps in theirs, it holds only the login.
import { mkdtempSync, readFileSync, realpathSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { ifPresent, removeAll, writeAtomic } from "../../system/files";
import { type JsonObject, mapStrings, stringifyJson, tryParseObject } from "../../system/formats/json";
import type { Env } from "../../system/places";
import { readPlainFile } from "../problems/untrusted";
import type { AgentFailure } from "./agent";
import { fieldsOf } from "./usage";

export interface LoginFile {
  /** The user's JSON file. The copy has the same name. */
  path: string;
  /** What is copied of it. */
  keys: string[];
  /** The key whose tokens the program replaces when they expire. The old ones then stop working. */
  renewed?: string;
}

const MAX_LOGIN_BYTES = 1024 * 1024;
const SYNC_MS = 1000;

function usersFile({ path }: LoginFile): JsonObject {
  return tryParseObject(ifPresent(() => readFileSync(path, "utf8")) ?? "") ?? {};
}

export function loginIn(file: LoginFile): JsonObject {
  return Object.fromEntries(Object.entries(usersFile(file)).filter(([key, value]) => value && file.keys.includes(key)));
}

/** The tokens and keys in the files, for masking. */
export function loginSecrets(files: LoginFile[]): Env {
  const found: string[] = [];
  mapStrings(files.map(loginIn), (text) => {
    if (/^[\w.~+/=-]{24,}$/.test(text)) found.push(text);
    return text;
  });
  return Object.fromEntries(found.map((value, index) => [`LOGIN_${index + 1}_TOKEN`, value]));
}

export class PrivateFolder implements Disposable {
  readonly path: string;
  /** What the user's files held when they were last copied, one way or the other. */
  private readonly known = new Map<LoginFile, JsonObject>();
  private readonly timer = setInterval(() => this.handBack(), SYNC_MS);

  constructor(under: string, files: LoginFile[]) {
    this.path = mkdtempSync(join(under, "agent-"));
    for (const file of files) {
      const login = loginIn(file);
      if (Object.keys(login).length === 0) continue;
      writeFileSync(join(this.path, basename(file.path)), stringifyJson(login), { mode: 0o600 });
      this.known.set(file, login);
    }
  }

  /** A login that another call renewed meanwhile has not expired, and is no reason to park. */
  judge(failure: AgentFailure | undefined): AgentFailure | undefined {
    const stale = [...this.known].some(([file, login]) => file.renewed && !Bun.deepEquals(login, loginIn(file)));
    return stale && failure?.kind === "login_expired" ? { ...failure, kind: "error" } : failure;
  }

  /** Without the renewed tokens the user would be logged out. Nothing else of the copy is taken. */
  private handBack(): void {
    for (const [file, login] of this.known) {
      const { renewed, path } = file;
      if (!renewed || !login[renewed]) continue;
      try {
        const copy = tryParseObject(readPlainFile(join(this.path, basename(path)), MAX_LOGIN_BYTES) ?? "");
        const tokens = fieldsOf(copy?.[renewed]);
        const whole = Object.entries(fieldsOf(login[renewed])).every(([key, old]) => !old || tokens[key]);
        if (!whole || Bun.deepEquals(tokens, login[renewed]) || !Bun.deepEquals(loginIn(file), login)) continue;
        writeAtomic(realpathSync(path), stringifyJson({ ...usersFile(file), [renewed]: tokens }), { mode: 0o600 });
        login[renewed] = tokens;
      } catch {
        // A copy that is too large, or a login that is read-only: the user's file stays as it is.
      }
    }
  }

  [Symbol.dispose](): void {
    clearInterval(this.timer);
    this.handBack();
    removeAll(this.path);
  }
}
