// The official MCP client, connected to the executable.
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { cleanUp } from "./cleanup";
import { executable, type Sandbox } from "./sandbox";

export async function connectMcp(box: Sandbox, ...flags: string[]) {
  const client = new Client({ name: "tests", version: "1" });
  const env = box.env as Record<string, string>;
  const args = ["mcp", ...flags];
  await client.connect(
    new StdioClientTransport({ command: executable, args, cwd: box.project, env, stderr: "ignore" }),
  );
  cleanUp(() => client.close());
  const reply = async (name: string, input = {}) => {
    const { content, isError } = await client.callTool({ name, arguments: input });
    return { text: (content[0] as { text: string }).text, isError };
  };
  /** Throws if the tool reports an error. */
  const call = async (name: string, input = {}) => {
    const { text, isError } = await reply(name, input);
    if (isError) throw new Error(text);
    return JSON.parse(text);
  };
  return { client, reply, call };
}
