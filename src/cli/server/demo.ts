import type { Command } from "commander";
import { playDemo, writeDemo } from "../../app/serving/demo";
import { withExamples } from "../command";
import { flushOutput, stderr } from "../output";
import { type ServeFlags, serve, withServeFlags } from "./serve";

export function define(command: Command): void {
  withExamples(withServeFlags(command), "trialbook demo")
    .argument("[dir]", "a new folder, or one that holds the demo already", "trialbook-demo")
    .option("--no-serve", "run the demo's commands and exit")
    .action(async (dir: string, flags: ServeFlags & { serve: boolean }) => {
      const demo = writeDemo(dir);
      const announce = (line: string): Promise<void> | undefined => {
        stderr.line(`\n${stderr.paint("bold", `$ trialbook ${line}`)}`);
        return flushOutput();
      };
      const play = async (ending?: AbortSignal, link?: string): Promise<void> => {
        await playDemo(demo, { env: process.env, announce, ending });
        if (ending?.aborted) return;
        stderr.line(`\nThe project is in ${demo.project.root}.`);
        if (link) stderr.line(`Still serving, with three runs to watch; Ctrl-C ends it.\n${link}`);
      };
      await (flags.serve ? serve(demo, flags, play) : play());
    });
}
