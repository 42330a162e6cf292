// The secret that a request must show to change anything.
import { randomBytes } from "node:crypto";
import { existsSync, linkSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { errno, TrialbookError } from "../../system/errors";
import { temporarySibling } from "../../system/files";
import { configDir, type Env } from "../../system/places";

/** $TRIALBOOK_TOKEN, or else the one in the user's config folder, made on first use. */
export function accessToken(env: Env): string {
  if (env.TRIALBOOK_TOKEN) return env.TRIALBOOK_TOKEN;
  const path = join(configDir(env), "token");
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
