import type { Command } from "commander";
import { accessToken, readOnlyToken } from "../../app/serving/token";
import { withExamples } from "../command";
import { stdout } from "../output";

export function define(command: Command): void {
  const example = 'curl -X POST -H "Authorization: Bearer $(trialbook token)" localhost:8340/api/v1/runs/$RUN/stop';
  withExamples(command, example)
    .option("--read-only", "print the token that can only read, to share a link with ?token=")
    .action(({ readOnly }: { readOnly?: boolean }) => {
      const token = accessToken(process.env);
      stdout.line(readOnly ? readOnlyToken(token) : token);
    });
}
