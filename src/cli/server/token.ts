import type { Command } from "commander";
import { accessToken } from "../../app/serving/token";
import { withExamples } from "../command";
import { stdout } from "../output";

export function define(command: Command): void {
  const example = 'curl -X POST -H "Authorization: Bearer $(trialbook token)" localhost:8340/api/v1/runs/$RUN/stop';
  withExamples(command, example).action(() => stdout.line(accessToken(process.env)));
}
