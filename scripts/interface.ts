// What a program can rely on: an executable's commands and flags, its OpenAPI description, and its replies' fields.
// `bun scripts/interface.ts EXECUTABLE` keeps them in test/fixtures/interface/<its version>.json, once for a release.
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";

export interface CommandForm {
  /** The fewest and the most that it takes. Null is any number. */
  arguments: [number, number | null];
  /** By each spelling: whether it takes a value. */
  flags: Record<string, boolean>;
}

export interface PublicInterface {
  commands: Record<string, CommandForm>;
  openapi: unknown;
  /** By what was asked of the first release's fixture: each path in the reply, with its type. Of a CSV, its columns. */
  replies: Record<string, string[]>;
}

const FIXTURES = join(import.meta.dir, "..", "test", "fixtures");
const WIDE = "params.width = 2 and seed = 1";

type Ask = (args: string[]) => Promise<string>;

async function commandsOf(ask: Ask, path: string[] = []): Promise<[string, CommandForm][]> {
  const help = await ask([...path, "--help"]);
  const usage: string[] = help.split("\n")[0]?.match(/[<[][^\]>]+[\]>]/g) ?? [];
  const taken = usage.filter((word) => word !== "[options]" && word !== "[command]");
  const flags = [...help.matchAll(/^ {2}(-[\w-]+(?:, -[\w-]+)?)( [<[]\S+)?/gm)].flatMap(([, names = "", value]) =>
    names.split(", ").map((name) => [name, value !== undefined]),
  );
  const most = taken.some((word) => word.includes("...")) ? null : taken.length;
  const form: CommandForm = {
    arguments: [taken.filter((word) => word.startsWith("<")).length, most],
    flags: Object.fromEntries(flags),
  };
  const listed = usage.includes("[command]") ? [...help.matchAll(/^ {2}([a-z][a-z-]*)(?: \S+)* {2,}\S/gm)] : [];
  const names = listed.map(([, name = ""]) => name).filter((name) => name !== "help" && name !== "trialbook");
  const inner = await Promise.all(names.map((name) => commandsOf(ask, [...path, name])));
  return [[["trialbook", ...path].join(" "), form], ...inner.flat()];
}

function pathsIn(value: unknown, path = ""): string[] {
  if (value === null || typeof value !== "object") return [`${path}: ${value === null ? "null" : typeof value}`];
  const inner = Object.entries(value).flatMap(([key, item]) =>
    pathsIn(item, Array.isArray(value) ? `${path}[]` : `${path}.${key}`),
  );
  return [...new Set([`${path}: ${Array.isArray(value) ? "array" : "object"}`, ...inner])];
}

async function repliesOf(ask: Ask, api: (path: string) => Promise<unknown>): Promise<PublicInterface["replies"]> {
  const json = async (...args: string[]): Promise<unknown> => JSON.parse(await ask([...args, "--json"]));
  const columns = async (...args: string[]): Promise<string[]> => (await ask(args)).split("\n")[0]?.split(",") ?? [];
  const { runs } = (await json("runs", "--where", WIDE)) as { runs: [{ id: string; batch: string }] };
  const { runs: others } = (await json("runs", "--where", "experiment = 'plain'")) as { runs: [{ id: string }] };
  const names: Record<string, string> = { RUN: runs[0].id, BATCH: runs[0].batch, OTHER: others[0].id };
  const filled = (text: string): string => text.replace(/RUN|BATCH|OTHER/g, (name) => names[name] as string);
  const commands = ["runs", "show RUN", "list", "compare train", "diff RUN OTHER", "search list", "search show latest"];
  const ofRun = ["events", "series?name=loss", "instances"].map((part) => `/runs/RUN/${part}`);
  const replies: PublicInterface["replies"] = {
    "runs --csv": await columns("runs", "--csv"),
    "compare --format csv": await columns("compare", "train", "--format", "csv"),
  };
  for (const command of commands) replies[command] = pathsIn(await json(...filled(command).split(" ")));
  for (const route of ["/experiments", "/batches/BATCH", "/searches", ...ofRun])
    replies[route] = pathsIn(await api(filled(route)));
  return replies;
}

export async function interfaceOf(executable: string): Promise<PublicInterface> {
  const root = mkdtempSync(join(tmpdir(), "interface-"));
  await Bun.$`tar -xzf ${join(FIXTURES, "stored", "0.1.0.tar.gz")} -C ${root}`;
  const place = {
    cwd: join(root, "project"),
    env: { PATH: "/usr/bin:/bin", HOME: root, ADB_HOME: join(root, "home") },
  };
  const ask: Ask = (args) => Bun.$`${executable} ${args}`.cwd(place.cwd).env(place.env).text();
  const server = Bun.spawn([executable, "serve", "--port", "0", "--no-open"], { ...place, stderr: "ignore" });
  try {
    const { origin } = new URL(new TextDecoder().decode((await server.stdout.getReader().read()).value).trim());
    const api = async (path: string): Promise<unknown> => (await fetch(`${origin}/api/v1${path}`)).json();
    const commands = Object.fromEntries(await commandsOf(ask));
    return { commands, openapi: await api("/openapi.json"), replies: await repliesOf(ask, api) };
  } finally {
    server.kill();
    await server.exited;
    rmSync(root, { recursive: true });
  }
}

if (import.meta.main) {
  const executable = resolve(process.argv[2] as string);
  const version = (await Bun.$`${executable} --version`.text()).trim();
  mkdirSync(join(FIXTURES, "interface"), { recursive: true });
  const text = `${JSON.stringify(await interfaceOf(executable))}\n`;
  writeFileSync(join(FIXTURES, "interface", `${version}.json`), text, { flag: "wx" });
}
