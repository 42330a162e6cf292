// Turns a child's bytes into lines, as a terminal would show them.

/** A longer line is cut into pieces of this many characters. */
const MAX_LINE_LENGTH = 64_000_000;

/** What is left on screen of text that returns to the start of its line with `\r`. */
function lastDrawing(text: string): string {
  let end = text.length;
  while (text.charCodeAt(end - 1) === 13) end--;
  return text.slice(text.lastIndexOf("\r", end - 1) + 1, end);
}

/** Invalid UTF-8 becomes U+FFFD. Of a line that is redrawn with `\r`, only the last drawing is kept. */
export class OutputLines {
  private readonly decoder = new TextDecoder();
  private unfinished = "";
  private redrawn = false;
  /** Whether the bytes so far end with a whole line. */
  atLineStart = true;

  /** `redrawn`: the line came after a `\r`, as a progress bar does. `onOverdrawn` gets the drawings that are not kept. */
  constructor(
    private readonly onLine: (line: string, redrawn: boolean) => void,
    private readonly onOverdrawn?: (drawing: string) => void,
  ) {}

  push(bytes: Uint8Array): void {
    const text = this.decoder.decode(bytes, { stream: true });
    if (bytes.length > 0) this.atLineStart = bytes[bytes.length - 1] === 10;
    const hasReturn = text.includes("\r");
    let start = 0;
    for (let end = text.indexOf("\n"); end !== -1; end = text.indexOf("\n", start)) {
      const line = this.unfinished + text.slice(start, end);
      if (hasReturn || this.redrawn) this.deliver(line);
      else this.onLine(line, false);
      this.unfinished = "";
      this.redrawn = false;
      start = end + 1;
    }
    this.unfinished += text.slice(start);
    if (hasReturn && text.includes("\r", start)) {
      this.unfinished = this.overdraw(this.unfinished) + (text.endsWith("\r") ? "\r" : "");
      this.redrawn = true;
    }
    if (this.unfinished.length > MAX_LINE_LENGTH) this.finishLine();
  }

  /** The present look of an unfinished line that is being redrawn, such as a progress bar. */
  get drawing(): string | undefined {
    return this.redrawn ? lastDrawing(this.unfinished) : undefined;
  }

  /** Delivers a last line that has no newline. */
  end(): void {
    this.unfinished += this.decoder.decode();
    if (this.unfinished !== "") this.finishLine();
  }

  /** Reports each drawing but the last, and returns that. */
  private overdraw(text: string): string {
    if (this.onOverdrawn)
      for (const drawing of text.split("\r").filter(Boolean).slice(0, -1)) this.onOverdrawn(drawing);
    return lastDrawing(text);
  }

  private deliver(text: string): void {
    this.onLine(this.overdraw(text), this.redrawn || /\r[^\r]/.test(text));
  }

  private finishLine(): void {
    this.deliver(this.unfinished);
    this.unfinished = "";
    this.redrawn = false;
  }
}
