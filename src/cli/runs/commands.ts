import type { CommandEntry } from "../command";

export const runCommands: CommandEntry[] = [
  { name: "runs", summary: "List runs, newest first", load: () => import("./runs") },
  { name: "show", summary: "Show one run", load: () => import("./show") },
  { name: "logs", summary: "Print a run's output and events", load: () => import("./logs") },
];
