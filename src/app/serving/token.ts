// The secret that a request must show to change anything.
import { createHmac, randomBytes } from "node:crypto";
import { existsSync, linkSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { errno, TrialbookError } from "../../system/errors";
import { ifPresent, temporarySibling } from "../../system/files";
import { configDir, type Env } from "../../system/places";

const tokenFile = (env: Env): string => join(configDir(env), "token");

/** The token that can only read. It is derived, so it changes with the other, and tells nothing of it. */
export function readOnlyToken(token: string): string {
  return `read-${createHmac("sha256", token).update("read-only").digest("hex").slice(0, 48)}`;
}

/** Every token that this user's servers may take. It makes none. */
export function knownTokens(env: Env): string[] {
  const tokens = [env.TRIALBOOK_TOKEN, ifPresent(() => readFileSync(tokenFile(env), "utf8").trim())];
  return tokens.flatMap((token) => (token ? [token, readOnlyToken(token)] : []));
}

/** $TRIALBOOK_TOKEN, or else the one in the user's config folder, made on first use. */
export function accessToken(env: Env): string {
  if (env.TRIALBOOK_TOKEN) return env.TRIALBOOK_TOKEN;
  const path = tokenFile(env);
  if (!existsSync(path)) {
    mkdirSync(configDir(env), { recursive: true, mode: 0o700 });
    const draft = temporarySibling(path);
    writeFileSync(draft, `${randomBytes(24).toString("hex")}\n`, { mode: 0o600 });
    try {
      // Unlike a rename, a link fails if another process got there first, so both end up with the same token.
      linkSync(draft, path);
    } catch (error) {
      if (errno(error) !== "EEXIST") throw error;
    } finally {
      rmSync(draft);
    }
  }
  const token = readFileSync(path, "utf8").trim();
  if (token === "") throw new TrialbookError("damaged", `${path} is empty`, "Delete it, and a new token will be made.");
  return token;
}
