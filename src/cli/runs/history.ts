import type { Command } from "commander";
import { exportHistory } from "../../app/runs/rows";
import { withExamples } from "../command";
import { addFlags } from "../flags";
import { defineRows } from "./download";

export function define(command: Command): void {
  withExamples(command, `trialbook history --where "experiment = 'spirals'" --metric loss > loss.csv`);
  const input = addFlags(command, exportHistory.input, { where: "--where <filter>", metric: "--metric <name>" });
  defineRows(command, exportHistory, input);
}
