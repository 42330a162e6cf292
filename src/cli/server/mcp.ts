import { once } from "node:events";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import type { Command } from "commander";
import type { IndexedCaller } from "../../app/operation";
import { createMcpServer } from "../../mcp/server";
import { CommandCaller } from "../caller";
import { withExamples, withPlaces } from "../command";
import { IndexedCommandCaller } from "../runs/indexed-caller";

export function define(command: Command): void {
  withExamples(withPlaces(command), "trialbook mcp --read-only")
    .option("--read-only", "offer only the tools that change nothing")
    .action(async ({ readOnly = false }: { readOnly?: boolean }) => {
      using first = new IndexedCommandCaller(command);
      const { index, home } = first;
      index.watch();
      const callerNow = (): IndexedCaller => Object.assign(new CommandCaller(command, home), { index });
      const served = serveStdio(() => createMcpServer(callerNow, readOnly));
      await once(process.stdin, "end");
      await served.close();
    });
}
