// The MCP server. A tool's description, schema and checks all come from its operation.
import { type CallToolResult, McpServer, type StandardSchemaWithJSON } from "@modelcontextprotocol/server";
import { z } from "zod";
import { AGENT_GUIDE } from "../app/catalog/agent-guide";
import { refuseUnknown } from "../app/input";
import { type IndexedCaller, perform } from "../app/operation";
import { Download } from "../app/reply";
import { schemaOf } from "../app/schema";
import { toTrialbookError } from "../system/errors";
import { VERSION } from "../system/self";
import { boundedJson, boundedText, firstItems } from "./bounded";
import { type AgentTool, tools } from "./tools";

type Fields = Record<string, unknown>;

const MOST_PROBLEMS = 10;

function openInput({ operation, supplies = {} }: AgentTool): z.ZodObject {
  return z.object(Object.fromEntries(Object.entries(operation.input.shape).filter(([name]) => !(name in supplies))));
}

/** Described to the client, and checked by the operation, whose errors carry a hint. */
function described(tool: AgentTool): StandardSchemaWithJSON<Fields> {
  const schema = schemaOf(openInput(tool));
  for (const [name, value] of Object.entries(tool.defaults ?? {}))
    Object.assign(schema.properties?.[name] ?? {}, { default: value });
  return {
    "~standard": {
      version: 1,
      vendor: "trialbook",
      validate: (value) => ({ value: (value ?? {}) as Fields }),
      jsonSchema: { input: () => schema, output: () => schema },
    },
  };
}

async function answer(tool: AgentTool, caller: IndexedCaller, given: Fields): Promise<CallToolResult> {
  try {
    refuseUnknown("the input", given, Object.keys(openInput(tool).shape));
    const reply = await perform(tool.operation, caller, { ...tool.defaults, ...given, ...tool.supplies });
    if (!(reply instanceof Download))
      return { content: [{ type: "text", text: await boundedJson(reply, tool.narrowing?.(given)) }] };
    const texts = [await boundedText(reply.text)];
    if (reply.problems.length > 0)
      texts.push(await boundedJson({ problems: firstItems(reply.problems, MOST_PROBLEMS) }));
    return { content: texts.map((text) => ({ type: "text", text })) };
  } catch (thrown) {
    const { code, message, hint = null } = toTrialbookError(thrown);
    return { isError: true, content: [{ type: "text", text: await boundedJson({ error: { code, message, hint } }) }] };
  }
}

/** `callerNow` is asked at each call, so that a project which is made or changed meanwhile is seen. */
export function createMcpServer(callerNow: () => IndexedCaller, readOnly: boolean): McpServer {
  const server = new McpServer({ name: "trialbook", version: VERSION }, { instructions: AGENT_GUIDE });
  for (const [name, tool] of Object.entries(tools).filter(([, { writes }]) => !(readOnly && writes))) {
    const description = `${[tool.operation.summary, tool.advice].filter(Boolean).join(". ")}.`;
    const config = { description, inputSchema: described(tool), annotations: { readOnlyHint: !tool.writes } };
    server.registerTool(name, config, (given) => answer(tool, callerNow(), given));
  }
  return server;
}
