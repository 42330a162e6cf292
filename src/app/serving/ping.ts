import { z } from "zod";
import { operation } from "../operation";
import { shaped, string } from "../reply";
import { pingReply } from "./servers";

export const ping = operation({
  summary: "Which home this server shows",
  input: z.object({}),
  reply: shaped<{ adb: string; home: string }>(() => ({ adb: string, home: string })),
  run: ({ home }) => pingReply(home),
});
