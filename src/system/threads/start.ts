// Starts another thread of this program. src/main.ts gives it the module of its role.
import { assetPath } from "../self";

export type ThreadRole = "index" | "pages" | "scout";

/** An error that nothing catches ends the program, in whichever thread it is. */
export function startThread(role: ThreadRole): Worker {
  const entry = Bun.isStandaloneExecutable ? Bun.main : assetPath("src", "main.ts");
  const worker = new Worker(entry, { argv: [role] } as WorkerOptions);
  worker.onerror = ({ message }) => {
    throw new Error(`the ${role} thread failed: ${message}`);
  };
  return worker;
}
