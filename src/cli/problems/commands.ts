import type { CommandEntry } from "../command";

export const problemCommands: CommandEntry[] = [];
