import type { CommandEntry } from "../command";

export const runningCommands: CommandEntry[] = [
  { name: "run", summary: "Run an experiment and record it", load: () => import("./run") },
  { name: "exec", summary: "Record any command, where it stands", load: () => import("./exec") },
  { name: "record", summary: "Record one run from the events on stdin", load: () => import("./record") },
  { name: "rerun", summary: "Repeat a run from its frozen source", load: () => import("./rerun") },
  {
    name: "race",
    summary: "Run seeds until one condition is shown to be best",
    load: () => import("../steering/race"),
  },
  {
    name: "tune",
    summary: "Find the best params in a space, and confirm them",
    load: () => import("../steering/tune"),
  },
  {
    name: "gate",
    summary: "Fail if the work tree is worse than a git revision",
    load: () => import("../steering/gate"),
  },
  { name: "wait", summary: "Wait for a run, a batch or a search to end", load: () => import("./wait") },
  { name: "stop", summary: "Stop a run or a batch", load: () => import("./stop") },
  { name: "emit", summary: "Print an event, from inside a shell workload", load: () => import("./emit") },
  { name: "task", summary: "Execute one task of a Slurm array", hidden: true, load: () => import("./task") },
  { name: "become", summary: "Become a job on our terminal", hidden: true, load: () => import("./become") },
  {
    name: "steer",
    summary: "Choose the next runs of a batch on Slurm",
    hidden: true,
    load: () => import("../steering/steer"),
  },
  { name: "worker", summary: "Execute the batch named on stdin", hidden: true, load: () => import("./worker") },
];
