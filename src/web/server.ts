// Listens, and hands requests to the threads that hold the app. Nothing that takes time is done here.
import { join } from "node:path";
import { announceServer, DEFAULT_PORT, pingReply } from "../app/serving/servers";
import { accessToken } from "../app/serving/token";
import type { Project } from "../catalog/project/project";
import type { Home } from "../runs/home";
import { errno, failureOf, messageOf, TrialbookError } from "../system/errors";
import { dataDir, type Env } from "../system/places";
import { Access } from "./access";
import { ThreadPool } from "./threads/pool";
import { MAX_BODY_BYTES, PLAIN_HEADERS } from "./threads/relay";

export interface ServerOptions {
  home: Home;
  project: Project | undefined;
  env: Env;
  host: string;
  /** By default, the first free one from DEFAULT_PORT up. */
  port?: number;
  basePath?: string;
  allowHosts?: readonly string[];
  private?: boolean;
}

export interface RunningServer extends AsyncDisposable {
  /** The address of the first page, with the token. */
  link: string;
}

const PORTS_TO_TRY = 100;

function listen(
  { host, port }: ServerOptions,
  fetch: (request: Request, server: Bun.Server<undefined>) => Promise<Response>,
): Bun.Server<undefined> {
  for (let candidate = port ?? DEFAULT_PORT; ; candidate++) {
    try {
      // The body limit here is a backstop for requests that state no length; the guard explains itself first.
      const limits = { idleTimeout: 120, maxRequestBodySize: 2 * MAX_BODY_BYTES };
      return Bun.serve({ hostname: host, port: candidate, reusePort: false, development: false, ...limits, fetch });
    } catch (error) {
      if (errno(error) === "EADDRINUSE" && port === undefined && candidate < DEFAULT_PORT + PORTS_TO_TRY) continue;
      const message = `cannot listen on ${host}:${candidate}: ${messageOf(error)}`;
      throw new TrialbookError("io", message, "Choose another --port or --host.");
    }
  }
}

function normalBase(basePath = ""): string {
  if (/[?#\s\\;]|:\/\//.test(basePath)) {
    throw new TrialbookError("usage", `--base-path "${basePath}" is not a path`, "Write it as /user/a/proxy/8340.");
  }
  return new URL(`http://localhost/${basePath}/`).pathname.replace(/\/+/g, "/");
}

/** Some proxies pass the base path on and some strip it; both are served. */
function withoutBase(address: string, base: string): string {
  if (base === "/") return address;
  const url = new URL(address);
  if (`${url.pathname}/`.startsWith(base)) url.pathname = `/${url.pathname.slice(base.length)}`;
  return url.href;
}

/** The demo gets a server of its own, since it has a home of its own. It ends with this one. */
async function serveDemo({ env, host }: ServerOptions, resources: AsyncDisposableStack): Promise<string> {
  const { playDemo, writeDemo } = await import("../app/serving/demo");
  const demo = writeDemo(join(dataDir(env), "trialbook-demo"));
  const { link } = resources.use(await startServer({ ...demo, env, host, port: 0 }));
  const ending = resources.adopt(new AbortController(), (controller) => controller.abort());
  playDemo(demo, { env, ending: ending.signal }).catch(console.error);
  return link;
}

/** Others judge by a ping whether the server lives, so it waits for no thread. A refusal is for the app to explain. */
function isPlainPing(request: Request, url: string, access: Access): boolean {
  try {
    return request.method === "GET" && new URL(url).pathname === "/api/ping" && !access.check(request);
  } catch {
    return false;
  }
}

/** The checks before a search take as long as the user's own tests do, and a wait as long as it asks to. */
function isLong({ method, url }: Request): boolean {
  return method === "POST" ? url.endsWith("/searches") : url.includes("/api/v1/wait?");
}

export async function startServer(options: ServerOptions): Promise<RunningServer> {
  const { home, project, env, host, allowHosts = [] } = options;
  const base = normalBase(options.basePath);
  const token = accessToken(env);
  const server = listen(options, async (request, listener) => {
    if (isLong(request)) listener.timeout(request, 0);
    try {
      const url = withoutBase(request.url, base);
      if (!isPlainPing(request, url, guard)) return await threads.respond(request, url);
      return Response.json(pingReply(home), { headers: PLAIN_HEADERS });
    } catch (error) {
      return Response.json({ error: failureOf(error) }, { status: 500, headers: PLAIN_HEADERS });
    }
  });
  const resources = new AsyncDisposableStack();
  resources.defer(() => void server.stop(true));

  const access = {
    token,
    host,
    allowHosts,
    private: options.private === true,
    serverKey: `${server.port} ${home.root}`,
    base,
  };
  const guard = new Access(access);
  let demoLink: Promise<string> | undefined;
  const startDemo = (): Promise<string> => (demoLink ??= serveDemo(options, resources));
  const threads = resources.use(new ThreadPool({ root: home.root, project, env: { ...env }, access }, { startDemo }));
  await threads.ready;

  const shown = host === "0.0.0.0" || host === "::" ? "127.0.0.1" : host;
  const url = `http://${shown.includes(":") ? `[${shown}]` : shown}:${server.port}${base}`;
  resources.defer(announceServer(home, url, env));
  return { link: `${url}?token=${encodeURIComponent(token)}`, [Symbol.asyncDispose]: () => resources.disposeAsync() };
}
