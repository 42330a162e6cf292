import { type Command, Option } from "commander";
import { DEFAULT_PORT } from "../../app/serving/servers";
import { type Project, withSources } from "../../catalog/project/project";
import type { Home } from "../../runs/home";
import { endingSignals } from "../../system/processes/signals";
import { startServer } from "../../web/server";
import { CommandCaller } from "../caller";
import { integer, repeatable, withExamples, withPlaces } from "../command";
import { printable, stderr, stdout } from "../output";

export interface ServeFlags {
  host: string;
  port?: number;
  open: boolean;
  basePath?: string;
  allowHost?: string[];
  private?: boolean;
}

export function withServeFlags(command: Command): Command {
  const port = new Option("--port <n>", `the port; 0 takes any (default: ${DEFAULT_PORT}, or the next free one)`);
  return command
    .addOption(new Option("--host <host>", "the address to listen on").env("ADB_HOST").default("127.0.0.1"))
    .addOption(port.env("ADB_PORT").argParser(integer(0, 65_535)))
    .option("--no-open", "do not open a browser (env: ADB_NO_OPEN)")
    .option("--base-path <path>", "the path that a proxy serves the pages under")
    .option("--allow-host <host>", "another name that the server is reached by; repeatable", repeatable)
    .option("--private", "need the token for reading too");
}

/** Serves until a signal comes. `meanwhile` starts once the server is up, and is told when to give up. */
export async function serve(
  places: { home: Home; project: Project | undefined },
  flags: ServeFlags,
  meanwhile?: (ending: AbortSignal, link: string) => Promise<void>,
): Promise<void> {
  const ending = new AbortController();
  const ended = new Promise((resolve) => ending.signal.addEventListener("abort", resolve));
  for (const signal of endingSignals()) process.on(signal, () => ending.abort());
  await using server = await startServer({ ...flags, ...places, allowHosts: flags.allowHost, env: process.env });
  stdout.line(server.link);
  stderr.line(`Serving the runs in ${printable(places.home.root)}. The link lets its holder start programs as you.`);
  if (flags.open && !process.env.ADB_NO_OPEN && stdout.isTerminal) {
    // The link is printed, so a machine with no browser loses nothing.
    import("open").then(({ default: open }) => open(server.link)).catch(() => {});
  }
  await Promise.all([meanwhile?.(ending.signal, server.link), ended]);
}

export function define(command: Command): void {
  withExamples(withServeFlags(withPlaces(command)), "trialbook serve --port 9000 --no-open")
    .option(
      "--source <dir>",
      "a project whose experiments are shown, in place of the sources setting; repeatable",
      repeatable,
    )
    .action((flags: ServeFlags & { source?: string[] }) => {
      const caller = new CommandCaller(command);
      caller.project = withSources(caller.project, flags.source ?? []);
      return serve({ home: caller.home, project: caller.project }, flags);
    });
}
