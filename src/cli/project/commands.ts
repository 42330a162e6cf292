import type { CommandEntry } from "../command";

export const projectCommands: CommandEntry[] = [
  { name: "init", summary: "Make the current folder a project", load: () => import("./init") },
  { name: "new", summary: "Create an experiment", load: () => import("./new") },
];
