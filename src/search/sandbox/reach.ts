// What a confined command may touch. Nothing else of the machine's files is there, but the system's own programs.

/** Every path is absolute. Of two that overlap the deeper one decides, and at the same path `hidden` wins. */
export interface Reach {
  write: string[];
  read: string[];
  hidden: string[];
  /** Programs that it starts, by name or path, each readable with its installation; and folders of libraries. */
  programs?: string[];
  network: boolean;
  standIn?: StandIn;
}

/** A folder that the command finds, and may write to, in the place of another. */
export interface StandIn {
  copy: string;
  at: string;
  /** Where the command starts, as it sees it. */
  cwd: string;
  /** What is mounted read-only in the copy: where each really is, by its path there. */
  linked: ReadonlyMap<string, string>;
  /** Where the copy's symbolic links lead. Each is shown unless it is a guarded place. */
  targets: string[];
}

/**
 * Turns a command into one that is held to its reach, with an empty home and /tmp of its own. Start the result with
 * a Supervisor, in a folder that is within the reach. Where a Confinement is optional, none means `--no-sandbox`.
 */
export type Confinement = (command: string[], reach: Reach) => string[];
