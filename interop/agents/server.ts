// The scripted model as a program, so that it can run in a network namespace: `bun server.ts FOLDER PORT`.
// Each new conversation gets the next reply in FOLDER/replies.json, and the last one repeats.
import { appendFileSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { serveModel } from "../../test/search/agents/model-server";

const [folder = "", port] = process.argv.slice(2);
let conversations = 0;

serveModel((asked) => {
  appendFileSync(join(folder, "requests.jsonl"), `${JSON.stringify({ ...asked, at: Date.now() })}\n`);
  const inSeconds = (_whole: string, seconds: string) => String(Math.ceil(Date.now() / 1000) + Number(seconds));
  const replies = JSON.parse(readFileSync(join(folder, "replies.json"), "utf8").replace(/"now\+(\d+)"/g, inSeconds));
  if (!asked.followsTool) conversations++;
  const reply = replies[Math.min(conversations, replies.length) - 1];
  return asked.followsTool && !reply.endless ? { text: "Done." } : reply;
}, Number(port));
console.log("ready");
