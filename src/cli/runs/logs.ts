import type { Command } from "commander";
import { describeEvent } from "../../query/events/describe";
import { followEvents } from "../../query/events/pages";
import { elide } from "../../runs/events/elide";
import { EventReader } from "../../runs/events/reader";
import { asKnown, type Envelope } from "../../runs/events/vocabulary";
import { findRun } from "../../runs/find";
import { stringifyJson } from "../../system/formats/json";
import { integer, withExamples, withPlaces } from "../command";
import { flushOutput, printable, stdout } from "../output";
import { homeOf } from "../places";

interface Flags {
  follow?: boolean;
  tail?: number;
  json?: boolean;
}

/** Output as it was printed, and other events by their type. A progress bar shows in its final state only. */
function logLine(envelope: Envelope): string {
  const known = asKnown(envelope.event);
  if (known?.type === "stdout" || known?.type === "stderr") return known.partial ? "" : `${known.line}\n`;
  const { event } = elide(envelope);
  const type = typeof event.type === "string" ? event.type : "json";
  return `${stdout.paint("dim", printable(`[${type}] ${describeEvent(event)}`))}\n`;
}

export function define(command: Command): void {
  withExamples(withPlaces(command), "trialbook logs -f 01JD4R8T2M9X")
    .argument("<run>", "a run's id, or the start of it")
    .option("-f, --follow", "keep printing until the run ends")
    .option("-n, --tail <n>", "start this many events before the end", integer(0))
    .option("--json", "print whole envelopes, one a line")
    .action(async (id: string, { follow, tail, json }: Flags) => {
      const home = homeOf(command);
      const run = findRun(home, id);
      const reader = new EventReader(home.runDir(run));
      const after = tail === undefined ? -1 : (await reader.count()) - tail - 1;
      for await (const envelopes of follow ? followEvents(home, run, after) : reader.scan(after)) {
        stdout.write(envelopes.map((envelope) => (json ? `${stringifyJson(envelope)}\n` : logLine(envelope))).join(""));
        await flushOutput();
        if (stdout.isClosed) break;
      }
    });
}
