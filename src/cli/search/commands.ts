import type { CommandEntry } from "../command";

export const searchCommands: CommandEntry[] = [
  { name: "search", summary: "Start, watch and steer searches for a better solution", load: () => import("./search") },
  { name: "store", summary: "List the searches in the store, or copy them into SQLite", load: () => import("./store") },
];
