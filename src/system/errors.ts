import { closest, distance } from "fastest-levenshtein";

/** What went wrong, in the terms that each edge maps to an exit code or an HTTP status. */
export type ErrorCode =
  | "usage" // the command line or request is wrong
  | "invalid" // a file that the user wrote is wrong
  | "not_found"
  | "conflict"
  | "too_large"
  | "unauthorized"
  | "forbidden"
  | "damaged" // a stored record cannot be read
  | "io"
  | "internal";

/** A failure that the user can act on: the message names the thing and the cause, the hint the fix. */
export class TrialbookError extends Error {
  constructor(
    readonly code: ErrorCode,
    message: string,
    readonly hint: string | null = null,
    options?: ErrorOptions,
  ) {
    super(message, options);
  }
}

/** A failure whose message ends with lines that another program printed. */
export class CommandFailure extends TrialbookError {
  constructor(what: string, output: string, hint: string) {
    const printed = Bun.stripANSI(output).trimEnd();
    super("invalid", printed ? `${what}:\n${printed}` : `${what}, and printed nothing`, hint);
  }
}

/** A stored file that could not be read, reported beside the ones that could. */
export interface Damage {
  path: string;
  message: string;
  /** Set for a last line with no newline, which in live work is only a write in progress. */
  torn?: boolean;
}

export function unlessDamaged<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (error instanceof TrialbookError) return undefined;
    throw error;
  }
}

/** As it is reported. */
export function plainDamage({ path, message }: Damage): Damage {
  return { path, message };
}

/** The errno name, such as ENOENT, of a failed system call. */
export function errno(error: unknown): string | undefined {
  const code: unknown = error instanceof Error && "code" in error ? error.code : undefined;
  return typeof code === "string" && /^E[A-Z0-9]+$/.test(code) ? code : undefined;
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

const ioHints: Record<string, string> = {
  ENOSPC: "The disk is full. Free some space, or choose another home with --home.",
  EDQUOT: "The disk quota is used up. Free some space, or choose another home with --home.",
  EROFS: "The file system is read-only. Choose a folder that you can write to.",
  SQLITE_BUSY: "Another process is writing to the database, and may be paused. Let it go on or end it, and try again.",
  SQLITE_CANTOPEN: "The database's folder may be read-only or closed to you, or the disk is full.",
  SQLITE_FULL: "The disk is full. Free some space.",
  SQLITE_IOERR_SHMSIZE: "The disk is full. Free some space.",
  SQLITE_READONLY: "The database is read-only. Check its permissions, and its folder's.",
  EACCES: "Check the permissions of that path.",
};

export function toTrialbookError(error: unknown): TrialbookError {
  if (error instanceof TrialbookError) return error;
  const name = errno(error);
  if (name) return new TrialbookError("io", messageOf(error), ioHints[name] ?? null, { cause: error });
  const hint = error instanceof Error && "code" in error ? ioHints[String(error.code)] : undefined;
  if (hint) return new TrialbookError("io", messageOf(error), hint, { cause: error });
  return new TrialbookError("internal", messageOf(error), "This is a fault in Trialbook.", { cause: error });
}

/** A hint for an unknown name: the nearest known one, or else the first few. */
export function suggest(name: string, known: readonly string[]): string {
  if (known.length === 0) return "There are none to choose from.";
  const containing = known.filter((candidate) => candidate.toLowerCase().includes(name.toLowerCase()));
  const nearest = containing.length === 1 ? (containing[0] as string) : closest(name.slice(0, 200), known);
  if (containing.length === 1 || distance(name.slice(0, 200), nearest) <= Math.max(2, name.length / 3)) {
    return `Did you mean "${nearest}"?`;
  }
  return `Choose from: ${known.slice(0, 12).join(", ")}${known.length > 12 ? ", …" : "."}`;
}

/** An error as plain data, to show beside what could be read. */
export interface Failure {
  code: ErrorCode;
  message: string;
  hint: string | null;
}

export function failureOf(error: unknown): Failure {
  const { code, message, hint } = toTrialbookError(error);
  return { code, message, hint };
}
