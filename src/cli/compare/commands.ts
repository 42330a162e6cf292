import type { CommandEntry } from "../command";

export const compareCommands: CommandEntry[] = [];
