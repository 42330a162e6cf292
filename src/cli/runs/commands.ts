import type { CommandEntry } from "../command";

export const runCommands: CommandEntry[] = [
  { name: "runs", summary: "List, filter and export runs", load: () => import("./runs") },
  { name: "batches", summary: "List batches, newest first", load: () => import("./batches") },
  { name: "show", summary: "Show one run or batch", load: () => import("./show") },
  { name: "logs", summary: "Print the output and events of a run or a batch", load: () => import("./logs") },
  { name: "history", summary: "Export every point that runs logged", load: () => import("./history") },
  { name: "instances", summary: "Export the instances of runs, with their scores", load: () => import("./instances") },
  { name: "tag", summary: "Add, remove or print a run's tags", load: () => import("./tag") },
  { name: "note", summary: "Write or print a run's note", load: () => import("./note") },
  { name: "export", summary: "Write runs out as a home to share", load: () => import("./export") },
  {
    name: "import",
    summary: "Bring in the runs of MLflow, TensorBoard, W&B or Inspect",
    load: () => import("./import"),
  },
  { name: "rm", summary: "Delete runs", load: () => import("./rm") },
  {
    name: "clean",
    summary: "Free the space of workspaces, checkpoints and unused sources",
    load: () => import("./clean"),
  },
];
