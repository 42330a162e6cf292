import type { CommandEntry } from "../command";

export const projectCommands: CommandEntry[] = [
  { name: "init", summary: "Make the current folder a project", load: () => import("./init") },
  { name: "new", summary: "Create an experiment", load: () => import("./new") },
  { name: "list", summary: "List the experiments, newest first", load: () => import("./list") },
  { name: "validate", summary: "Check experiments' files", load: () => import("./validate") },
  { name: "build", summary: "Write the catalog as one HTML file to share", load: () => import("./build") },
  { name: "doctor", summary: "Check this machine, and say how to mend it", load: () => import("./doctor") },
];
