// The line of a workload's output that most likely says why it failed.
import type { OutputEvent } from "../../runs/events/vocabulary";
import { clip } from "../../text/format";

/** A launcher such as torchrun prints a summary of some thirty lines after the cause. */
const LINES_KEPT = 50;
const LONGEST = 300;

/** An exception as Python, Java and JavaScript print it, perhaps after a rank. */
const EXCEPTION = /^(?:\[\w+\]: ?)?[\w.]*(?:Error|Exception|BdbQuit|KeyboardInterrupt)(?::.*\S|$)/;
const COMPLAINT = /\b(?:error|fatal|panicked)\b/i;
/** Further back, such a word is more often about something that the program got over. */
const COMPLAINT_WITHIN = 5;

/** Python's debuggers and `input`, with nothing more to read. */
const PROMPTED = /\bBdbQuit\b|\(Pdb\+*\) |\bipdb> |EOFError: EOF when reading a line/;

export class LastError {
  private readonly lines = { stdout: [] as string[], stderr: [] as string[] };

  add({ type, line }: OutputEvent): void {
    const lines = this.lines[type];
    if (line !== "" && lines.push(line.slice(0, 4 * LONGEST)) > 2 * LINES_KEPT) lines.splice(0, LINES_KEPT);
  }

  /** The last lines of both streams, those of stdout last. */
  recent(): string[] {
    return [...this.lines.stderr, ...this.lines.stdout];
  }

  wantedInput(): boolean {
    return Object.values(this.lines).some((lines) => lines.some((line) => PROMPTED.test(line)));
  }

  /** An exception, a complaint, or else the last that was printed on stderr. */
  find(): string | undefined {
    const [stderr = [], stdout = []] = [this.lines.stderr, this.lines.stdout].map((lines) =>
      lines
        .slice(-LINES_KEPT)
        .map((line) => Bun.stripANSI(line).trim())
        .filter(Boolean),
    );
    const line =
      [...stdout.slice(-COMPLAINT_WITHIN), ...stderr].findLast((text) => EXCEPTION.test(text)) ??
      stderr.slice(-COMPLAINT_WITHIN).findLast((text) => COMPLAINT.test(text)) ??
      stderr.at(-1);
    return line && clip(line, LONGEST);
  }
}
