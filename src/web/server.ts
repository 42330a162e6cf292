// Listens, and hands requests to the app.
import { join } from "node:path";
import { playDemo, writeDemo } from "../app/serving/demo";
import { announceServer, DEFAULT_PORT } from "../app/serving/servers";
import { accessToken } from "../app/serving/token";
import type { Catalog } from "../catalog/experiments/catalog";
import { LiveCatalog } from "../catalog/experiments/catalog";
import type { Project } from "../catalog/project/project";
import { RunIndex } from "../query/run-index";
import type { Home } from "../runs/home";
import { errno, messageOf, TrialbookError } from "../system/errors";
import { dataDir, type Env } from "../system/places";
import { readWithSlurm, withoutBlockingOnSlurm } from "../system/slurm/queue";
import { Access } from "./access";
import { createApp, MAX_BODY_BYTES } from "./app";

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

function listen({ host, port }: ServerOptions, fetch: (request: Request) => Promise<Response>): Bun.Server<undefined> {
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
function withoutBase(request: Request, base: string): Request {
  if (base === "/") return request;
  const url = new URL(request.url);
  if (!`${url.pathname}/`.startsWith(base)) return request;
  url.pathname = `/${url.pathname.slice(base.length)}`;
  return new Request(url, request);
}

/** The demo gets a server of its own, since it has a home of its own. It ends with this one. */
async function serveDemo({ env, host }: ServerOptions, resources: AsyncDisposableStack): Promise<string> {
  const demo = writeDemo(join(dataDir(env), "trialbook-demo"));
  const { link } = resources.use(await startServer({ ...demo, env, host, port: 0 }));
  const ending = resources.adopt(new AbortController(), (controller) => controller.abort());
  playDemo(demo, { env, ending: ending.signal }).catch(console.error);
  return link;
}

function refuseWithoutProject(): never {
  const hint = "Start the server in a project's folder, or name one with --project.";
  throw new TrialbookError("conflict", "this server has no project, so it has no experiments to launch", hint);
}

const noCatalog = async (): Promise<Catalog> => ({ experiments: [], errors: [] });

export async function startServer(options: ServerOptions): Promise<RunningServer> {
  const { home, project, env, host, allowHosts = [] } = options;
  const base = normalBase(options.basePath);
  const token = accessToken(env);
  const server = listen(options, (request) => {
    const respond = async (): Promise<Response> => (await app).fetch(withoutBase(request, base));
    // Only a read can be made twice. A write that depends on Slurm's queue waits for it first.
    return request.method === "GET" ? readWithSlurm(respond, true) : withoutBlockingOnSlurm(respond);
  });
  const resources = new AsyncDisposableStack();
  resources.defer(() => void server.stop(true));

  const serverKey = `${server.port} ${home.root}`;
  const index = resources.use(new RunIndex(home, env));
  let demoLink: Promise<string> | undefined;
  const app = createApp({
    home,
    project,
    env,
    base,
    resources,
    access: new Access({ token, host, allowHosts, private: options.private === true, serverKey, base }),
    index,
    cwd: project?.root ?? process.cwd(),
    requireProject: () => project ?? refuseWithoutProject(),
    catalog: project ? new LiveCatalog(project) : { read: noCatalog, glance: noCatalog },
    startDemo: () => (demoLink ??= serveDemo(options, resources)),
  });
  await app;
  withoutBlockingOnSlurm(() => index.watch());

  const shown = host === "0.0.0.0" || host === "::" ? "127.0.0.1" : host;
  const url = `http://${shown.includes(":") ? `[${shown}]` : shown}:${server.port}${base}`;
  resources.defer(announceServer(home, url, env));
  return { link: `${url}?token=${encodeURIComponent(token)}`, [Symbol.asyncDispose]: () => resources.disposeAsync() };
}
