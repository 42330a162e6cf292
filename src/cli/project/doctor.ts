import type { Command } from "commander";
import { type Check, diagnose } from "../../app/doctor";
import { withExamples, withPlaces } from "../command";
import { type Colour, printable, printJson, stdout, table } from "../output";
import { homeOf, optionalProject } from "../places";

const colours: Record<Check["status"], Colour> = { ok: "green", warning: "yellow", error: "red" };

function rowsOf({ name, status, needed_for, message, hint }: Check): string[][] {
  const [first = "", ...more] = message.split("\n");
  const advice = status === "ok" ? [] : [`Needed for ${needed_for}.`, ...(hint ? [hint] : [])];
  return [
    [stdout.paint(colours[status], status), name, printable(first)],
    ...[...more, ...advice].map((line) => ["", "", printable(line)]),
  ];
}

export function define(command: Command): void {
  withExamples(withPlaces(command), "trialbook doctor")
    .description("Check the project, the home, git, Python, the sandbox and the agents, and say how to mend each")
    .option("--json", "print {ok, checks}")
    .action(async ({ json }: { json?: boolean }) => {
      const places = { project: () => optionalProject(command), home: () => homeOf(command) };
      const diagnosis = await diagnose(places, process.env);
      if (!diagnosis.ok) process.exitCode = 1;
      if (json) printJson(diagnosis);
      else stdout.write(table(diagnosis.checks.flatMap(rowsOf)));
    });
}
