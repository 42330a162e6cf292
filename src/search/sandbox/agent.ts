// The sandbox of one call to an agent's program.
import type { PreparedProblem } from "../problems/prepare";
import type { Reach } from "./reach";

/** What one kind of agent needs besides: its login's file, say, or a folder made for this call's settings. */
export type AgentNeeds = Partial<Pick<Reach, "read" | "write" | "programs">>;

/**
 * The command, such that it writes only to the candidate's folder `dir`, reads the problem without its private and
 * holdout data, and has the network. $HOME and /tmp are empty, writable and its own, so a login is there only if
 * `needs` names it. The command's own program is found by itself, as are the scripts that an `sh -c` names.
 * The environment is the caller's to choose. Without a sandbox, the command comes back as it is.
 */
export async function confineAgent(
  { confine, problem, python, shim, trialbook }: PreparedProblem,
  command: string[],
  dir: string,
  needs: AgentNeeds = {},
): Promise<string[]> {
  if (!confine) return command;
  const { scoring } = problem;
  const reach: Reach = {
    write: [dir, ...(needs.write ?? [])],
    read: [problem.dir, problem.dataDir, shim, ...(needs.read ?? [])],
    hidden: scoring.form === "two-step" ? [...scoring.private, ...scoring.holdoutInputs] : [],
    programs: [python, trialbook, process.execPath, ...(needs.programs ?? [])],
    network: true,
  };
  return confine(command, reach);
}
