// The sandbox of one call to an agent's program.
import type { PreparedProblem } from "../problems/prepare";
import { problemReach } from "./problem";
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
  prepared: PreparedProblem,
  command: string[],
  dir: string,
  needs: AgentNeeds = {},
): Promise<string[]> {
  if (!prepared.confine) return command;
  const { read, hidden, programs } = problemReach(prepared, { private: false, holdoutInputs: false });
  return prepared.confine(command, {
    write: [dir, ...(needs.write ?? [])],
    read: [...read, ...(needs.read ?? [])],
    hidden,
    programs: [...programs, ...(needs.programs ?? [])],
    network: true,
  });
}
