// What a confined command may touch. Nothing else of the machine's files is there, but the system's own programs.

/** Every path is absolute. Of two that overlap the deeper one decides, and at the same path `hidden` wins. */
export interface Reach {
  write: string[];
  read: string[];
  hidden: string[];
  /** Programs that it starts, by name or path, each readable with its installation; and folders of libraries. */
  programs?: string[];
  network: boolean;
}

/**
 * Turns a command into one that is held to its reach, with an empty home and /tmp of its own. Start the result with
 * a Supervisor, in a folder that is within the reach. Where a Confinement is optional, none means `--no-sandbox`.
 */
export type Confinement = (command: string[], reach: Reach) => string[];
