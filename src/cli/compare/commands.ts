import type { CommandEntry } from "../command";

export const compareCommands: CommandEntry[] = [
  { name: "compare", summary: "Say which condition is really better", load: () => import("./compare") },
  { name: "diff", summary: "Show what differs between two runs", load: () => import("./diff") },
];
