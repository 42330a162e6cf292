import type { CommandEntry } from "../command";

export const serverCommands: CommandEntry[] = [
  { name: "serve", summary: "Serve the pages and the JSON API", load: () => import("./serve") },
  { name: "demo", summary: "Write a small project, run it and serve it", load: () => import("./demo") },
  { name: "mcp", summary: "Offer the commands to a coding agent, over stdio", load: () => import("./mcp") },
  { name: "token", summary: "Print the token that the server's writes need", load: () => import("./token") },
];
