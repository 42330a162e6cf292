import type { CommandEntry } from "../command";

export const problemCommands: CommandEntry[] = [
  { name: "problem", summary: "List, copy, create and check problems", load: () => import("./problem") },
];
