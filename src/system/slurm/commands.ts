// Slurm's own commands.

import { TrialbookError } from "../errors";
import type { Env } from "../places";

const COMMAND_TIMEOUT_MS = 60_000;
export const JOB_NAME_PREFIX = "trialbook-";

export function requireSlurm(program: string, env: Env): string {
  const path = Bun.which(program, { PATH: env.PATH });
  if (path) return path;
  throw new TrialbookError(
    "not_found",
    `${program}: command not found`,
    "Run this on a login node, with Slurm's commands on PATH.",
  );
}

/** What the command printed. If it fails, the error holds Slurm's own message. */
export async function slurm(
  [program, ...args]: [string, ...string[]],
  env: Env,
  input = "",
  timeout = COMMAND_TIMEOUT_MS,
): Promise<string> {
  const child = Bun.spawn([requireSlurm(program, env), ...args], {
    env,
    stdio: [Buffer.from(input), "pipe", "pipe"],
    timeout,
  });
  const output = Promise.all([new Response(child.stdout).text(), new Response(child.stderr).text()]);
  const code = await child.exited;
  // One that timed out may have left a child that holds its output open.
  const [printed, complaint] = child.signalCode ? ["", ""] : await output;
  if (code === 0) return printed;
  const message = complaint.trim().replaceAll("\n", "; ") || `${program} gave no answer`;
  throw new TrialbookError("io", message, "That is Slurm's own message.");
}
