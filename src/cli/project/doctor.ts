import type { Command } from "commander";
import { type Check, doctor } from "../../app/doctor";
import { perform } from "../../app/operation";
import { CommandCaller } from "../caller";
import { withExamples, withPlaces } from "../command";
import { type Colour, printable, printJson, stdout, table } from "../output";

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
    .description(doctor.summary)
    .option("--json", "print {ok, checks}")
    .action(async ({ json }: { json?: boolean }) => {
      const diagnosis = await perform(doctor, new CommandCaller(command), {});
      if (!diagnosis.ok) process.exitCode = 1;
      if (json) printJson(diagnosis);
      else stdout.write(table(diagnosis.checks.flatMap(rowsOf)));
    });
}
