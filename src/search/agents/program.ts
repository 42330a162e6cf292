// Runs an agent's program in the candidate's folder, with the prompt on stdin.
import { OutputLines } from "../../system/output-lines";
import type { AgentCall, AgentFailure } from "./agent";

export interface ProgramEnd {
  exitCode: number;
  /** Set if it was stopped or timed out. */
  cutShort: AgentFailure | undefined;
  /** The last line of stderr that was not blank. */
  complaint: string;
}

const GRACE_MS = 1000;

/** Lines of stderr go to the call's stream as they are; those of stdout go to `onLine`. */
export async function runProgram(
  call: AgentCall,
  command: string[],
  env: AgentCall["env"],
  onLine: (line: string) => void,
): Promise<ProgramEnd> {
  let complaint = "";
  const stdout = new OutputLines(onLine);
  const stderr = new OutputLines((text) => {
    complaint = text.trim() || complaint;
    call.emit({ type: "stderr", text });
  });
  const job = call.supervisor.start({
    command,
    cwd: call.dir,
    env: { ...env, PWD: call.dir },
    stdin: { file: call.promptFile },
    onStdout: (bytes) => stdout.push(bytes),
    onStderr: (bytes) => stderr.push(bytes),
    timeoutMs: call.timeoutMs,
    graceMs: GRACE_MS,
  });
  const stop = (): void => job.stop();
  if (call.signal.aborted) stop();
  call.signal.addEventListener("abort", stop);
  const { exitCode, endedBy } = await job.outcome.finally(() => call.signal.removeEventListener("abort", stop));
  stdout.end();
  stderr.end();
  const ends: Record<"stop" | "timeout", AgentFailure> = {
    stop: { kind: "aborted", message: "the agent was stopped" },
    timeout: { kind: "timeout", message: `the agent timed out after ${Math.round(call.timeoutMs / 100) / 10} s` },
  };
  return { exitCode, cutShort: endedBy ? ends[endedBy] : undefined, complaint };
}
