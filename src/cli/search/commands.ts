import type { CommandEntry } from "../command";

export const searchCommands: CommandEntry[] = [];
