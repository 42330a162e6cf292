// An interactive bash on a pseudo-terminal, with `trialbook` on its PATH.
import { dirname } from "node:path";
import { cleanUp } from "./cleanup";
import { executable, type Sandbox } from "./sandbox";
import { until } from "./until";

export async function openShell(box: Sandbox) {
  let [screen, seen] = ["", 0];
  const shell = Bun.spawn(["bash", "--norc", "--noediting", "-i"], {
    cwd: box.project,
    env: { ...box.env, PATH: `${dirname(executable)}:${box.env.PATH}`, PS1: "[exit $?]$ ", NO_COLOR: "1" },
    terminal: {
      data(_, bytes) {
        screen += Buffer.from(bytes).toString();
      },
    },
  });
  cleanUp(async () => {
    shell.kill("SIGHUP");
    await shell.exited;
    shell.terminal?.close();
  });
  /** Waits for `text` to appear after what was last waited for. */
  const shows = async (text: string) => {
    await until(() => screen.includes(text, seen)).catch(() => {
      throw new Error(`the terminal never showed ${JSON.stringify(text)}:\n${screen}`);
    });
    seen = screen.indexOf(text, seen) + text.length;
  };
  await shows("[exit 0]$ ");
  return { shows, type: (keys: string) => shell.terminal?.write(keys), screen: () => screen };
}
