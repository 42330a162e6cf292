import type { Command } from "commander";
import { exportInstances } from "../../app/runs/rows";
import { withExamples } from "../command";
import { addFlags } from "../flags";
import { defineRows } from "./download";

export function define(command: Command): void {
  withExamples(command, "trialbook instances latest > instances.csv");
  defineRows(command, exportInstances, addFlags(command, exportInstances.input, { where: "--where <filter>" }));
}
