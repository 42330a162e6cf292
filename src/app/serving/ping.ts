import { realpathSync } from "node:fs";
import { z } from "zod";
import { ifPresent } from "../../system/files";
import { operation } from "../operation";
import { shaped, string } from "../reply";

export const ping = operation({
  summary: "Which home this server shows",
  input: z.object({}),
  reply: shaped<{ adb: string; home: string }>(() => ({ adb: string, home: string })),
  run: ({ home }) => ({ adb: "web", home: ifPresent(() => realpathSync(home.root)) ?? home.root }),
});
