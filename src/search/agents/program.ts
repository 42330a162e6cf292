// Runs an agent's program in the candidate's folder, with the prompt on stdin.
import { isAbsolute } from "node:path";
import { TrialbookError } from "../../system/errors";
import { type JsonObject, tryParseObject } from "../../system/formats/json";
import type { Env } from "../../system/places";
import { OutputLines } from "../../system/processes/output-lines";
import { after } from "../../system/wait";
import type { AgentNeeds } from "../sandbox/agent";
import type { AgentCall, AgentFailure } from "./agent";
import { cutShort } from "./failures";

export interface Program {
  command: string[];
  /** Added to the call's variables. */
  env: Env;
  needs?: AgentNeeds;
  /** True if SIGINT makes it report what it spent and exit. It then gets that before TERM. */
  interruptible?: boolean;
  /** Takes each line of stdout that is a JSON object with a `type`. A failure that it returns ends the program. */
  onEvent(event: JsonObject): AgentFailure | undefined;
}

export interface ProgramEnd {
  exitCode: number;
  /** Why it was ended, if it did not end by itself. */
  ended: AgentFailure | undefined;
  /** The last line of stderr that was not blank. */
  complaint: string;
}

const GRACE_MS = 1000;
const INTERRUPT_MS = 2000;
const CHECK_MS = 60_000;

/** Other lines go to the call's stream as they are. */
export async function runProgram(call: AgentCall, program: Program): Promise<ProgramEnd> {
  let complaint = "";
  let ended: AgentFailure | undefined;
  using cleanup = new DisposableStack();
  const stdout = new OutputLines((text) => {
    const event = text.startsWith("{") ? tryParseObject(text) : undefined;
    if (typeof event?.type !== "string") return call.emit({ type: "stdout", text });
    const failure = program.onEvent(event);
    if (failure) end(failure);
  });
  const stderr = new OutputLines((text) => {
    complaint = text.trim() || complaint;
    call.emit({ type: "stderr", text });
  });
  const job = call.supervisor.start({
    command: (await call.confine?.(program.command, program.needs ?? {})) ?? program.command,
    cwd: call.dir,
    env: { ...call.env, ...program.env, ...(!call.tree && { PWD: call.dir }) },
    stdin: { file: call.promptFile },
    onStdout: (bytes) => stdout.push(bytes),
    onStderr: (bytes) => stderr.push(bytes),
    graceMs: GRACE_MS,
  });
  function end(failure: AgentFailure): void {
    if (ended) return;
    ended = failure;
    if (program.interruptible && job.signalHandlers("SIGINT")) cleanup.defer(after(INTERRUPT_MS, () => job.stop()));
    else job.stop();
  }
  const stop = (): void => end(cutShort(call, "aborted"));
  cleanup.defer(after(call.timeoutMs, () => end(cutShort(call, "timeout"))));
  cleanup.defer(() => call.signal.removeEventListener("abort", stop));
  call.signal.addEventListener("abort", stop);
  if (call.signal.aborted) stop();
  const { exitCode } = await job.outcome;
  stdout.end();
  stderr.end();
  return { exitCode, ended, complaint };
}

export function exitMessage(name: string, { exitCode, complaint }: ProgramEnd): string {
  return `${name} exited with ${exitCode}${complaint && `: ${complaint}`}`;
}

/** The absolute path of an agent's program. A relative folder on PATH would mean the candidate's, so it is passed over. */
export function findProgram(name: string, npmPackage: string, env: Env): string {
  const path = Bun.which(name, { PATH: (env.PATH ?? "").split(":").filter(isAbsolute).join(":") });
  if (path) return path;
  throw new TrialbookError("not_found", `${name} is not on PATH`, `Install it: npm install -g ${npmPackage}`);
}

/** Runs a program's own check, which calls no model. */
export async function askProgram(
  command: string[],
  env: Env,
): Promise<{ succeeded: boolean; stdout: string; stderr: string }> {
  const child = Bun.spawn(command, {
    cwd: "/",
    env: variables(env),
    stdio: ["ignore", "pipe", "pipe"],
    timeout: CHECK_MS,
  });
  const [code, stdout, stderr] = await Promise.all([
    child.exited,
    new Response(child.stdout).text(),
    new Response(child.stderr).text(),
  ]);
  return { succeeded: code === 0, stdout: stdout.trim(), stderr: stderr.trim() };
}

/** The variables that are set and whose names pass the test. Our token is never among them. */
export function variables(
  { TRIALBOOK_TOKEN, BUN_BE_BUN, ...env }: Env,
  isWanted = (_name: string): boolean => true,
): Env {
  return Object.fromEntries(Object.entries(env).filter(([name, value]) => value && isWanted(name)));
}
