// The change log: a hint to readers of which runs to look at. It may be deleted at any time.
import { closeSync, openSync, readSync, statSync } from "node:fs";
import { appendShared, listFolder, makeFolder } from "../system/files";
import { hostKey } from "../system/places";
import { CONDITION_ID, type Home, type RunRef, ULID } from "./home";

/** Appends a line of `<run id> <condition id>` for each. A failure is ignored, since readers sweep the home too. */
export function noteChanges(home: Home, runs: readonly RunRef[]): void {
  try {
    makeFolder(home.changes);
    appendShared(`${home.changes}/${hostKey()}.log`, runs.map((run) => `${run.id} ${run.condition}\n`).join(""));
  } catch {
    // See above.
  }
}

/** Follows every host's log, from where each ended when this was made. */
export class ChangeReader {
  private readonly places = new Map<string, { inode: number; offset: number }>();

  constructor(private readonly home: Home) {
    this.eachLog((path, inode, size) => this.places.set(path, { inode, offset: size }));
  }

  /** The runs named since the last call, each once. */
  read(): RunRef[] {
    const runs = new Map<string, RunRef>();
    this.eachLog((path, inode, size) => {
      const place = this.places.get(path);
      const offset = place?.inode === inode && place.offset <= size ? place.offset : 0;
      const text = readRange(path, offset, size);
      const whole = text.slice(0, text.lastIndexOf("\n") + 1);
      this.places.set(path, { inode, offset: offset + whole.length });
      for (const line of whole.split("\n")) {
        const [id = "", condition = ""] = line.split(" ");
        if (ULID.test(id) && CONDITION_ID.test(condition)) runs.set(id, { id, condition });
      }
    });
    return [...runs.values()];
  }

  private eachLog(visit: (path: string, inode: number, size: number) => void): void {
    const attempt = (read: () => void): void => {
      try {
        read();
      } catch {
        // A log that cannot be read only delays its news until the next sweep.
      }
    };
    attempt(() => {
      for (const path of listFolder(this.home.changes).map((name) => `${this.home.changes}/${name}`)) {
        attempt(() => {
          const stats = statSync(path);
          if (stats.isFile()) visit(path, stats.ino, stats.size);
        });
      }
    });
  }
}

/** One character for each byte, so that lengths are offsets. */
function readRange(path: string, start: number, end: number): string {
  if (start === end) return "";
  const bytes = Buffer.allocUnsafe(end - start);
  const fd = openSync(path, "r");
  try {
    return bytes.toString("latin1", 0, readSync(fd, bytes, 0, bytes.length, start));
  } finally {
    closeSync(fd);
  }
}
