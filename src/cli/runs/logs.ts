import type { Command } from "commander";
import { workId } from "../../app/input";
import { perform } from "../../app/operation";
import { streamEvents } from "../../app/runs/logs";
import { describeEvent } from "../../query/events/describe";
import { elide } from "../../runs/events/elide";
import { asKnown, type Envelope } from "../../runs/events/vocabulary";
import { stringifyJson } from "../../system/formats/json";
import { shortId } from "../../text/format";
import { CommandCaller } from "../caller";
import { withExamples, withPlaces } from "../command";
import { addFlags } from "../flags";
import { flushOutput, printable, stdout } from "../output";

/** Output as it was printed, and other events by their type. A progress bar shows in its final state only. */
function logLine(envelope: Envelope): string {
  const known = asKnown(envelope.event);
  if (known?.type === "stdout" || known?.type === "stderr") return known.partial ? "" : `${known.line}\n`;
  const { event } = elide(envelope);
  const type = typeof event.type === "string" ? event.type : "json";
  return `${stdout.paint("dim", printable(`[${type}] ${describeEvent(event)}`))}\n`;
}

const jsonLine = (envelope: Envelope): string => `${stringifyJson(envelope)}\n`;

function namedLine(envelope: Envelope): string {
  const line = logLine(envelope);
  return line && `${stdout.paint("dim", shortId(envelope.run))} ${line}`;
}

export function define(command: Command): void {
  const input = addFlags(command, streamEvents.input, { follow: "-f, --follow", tail: "-n, --tail <n>" });
  withExamples(withPlaces(command), "trialbook logs -f 01JD4R8T2M9X")
    .argument("<id>", workId.description)
    .option("--json", "print whole envelopes, one a line")
    .action(async (id: string, { json }: { json?: boolean }) => {
      const { isBatch, pages } = await perform(streamEvents, new CommandCaller(command), { id, ...input() });
      const lineOf = json ? jsonLine : isBatch ? namedLine : logLine;
      for await (const envelopes of pages) {
        stdout.write(envelopes.map(lineOf).join(""));
        await flushOutput();
        if (stdout.isClosed) break;
      }
    });
}
