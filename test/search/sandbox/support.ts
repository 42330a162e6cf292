import { readdirSync, readFileSync } from "node:fs";
import { openSandbox } from "../../../src/search/sandbox/sandbox";
import { loadSearchConfig } from "../../../src/search/settings/config";
import { cleanUp } from "../../support/cleanup";
import { testIf } from "../../support/needs";
import type { Sandbox } from "../../support/sandbox";

const SYSTEM_PATH = { PATH: "/usr/local/bin:/usr/bin:/bin" };

/** Asked of bubblewrap itself, so that a fault of ours fails the tests and does not skip them. */
const bwrap = Bun.which("bwrap", SYSTEM_PATH);
export const hasBubblewrap = !!bwrap && Bun.spawnSync([bwrap, "--unshare-all", "--ro-bind", "/", "/", "true"]).success;
export const confined = testIf(hasBubblewrap, "bubblewrap");
export const python = Bun.which("python3", SYSTEM_PATH);
export const confinedWithPython = testIf(hasBubblewrap && python !== null, "bubblewrap and Python");

export const sandboxOf = (box: Sandbox) => openSandbox(loadSearchConfig(box.project), box.env);

/** A loopback or Unix listener that counts its connections. `connect` is a shell line that makes one. */
export function listener(unix?: string) {
  const heard = { connections: 0 };
  const socket = {
    open(client: Bun.Socket) {
      heard.connections++;
      client.end("hello");
    },
    data() {},
  };
  const server = unix ? Bun.listen({ unix, socket }) : Bun.listen({ hostname: "127.0.0.1", port: 0, socket });
  cleanUp(() => server.stop(true));
  const client =
    "port" in server && !unix
      ? `s = socket.create_connection(("127.0.0.1", ${server.port}))`
      : `s = socket.socket(socket.AF_UNIX); s.connect(${JSON.stringify(unix)})`;
  return Object.assign(heard, { connect: `python3 -c 'import socket; ${client}; print(s.recv(9).decode())'` });
}

/** A `sleep` that can be told from every other on the machine, whatever its process id inside. */
export function sleeper() {
  const seconds = `60.${Math.floor(Math.random() * 1e12)}`;
  const count = () =>
    readdirSync("/proc").filter((pid) => {
      try {
        return readFileSync(`/proc/${pid}/cmdline`, "utf8") === `sleep\0${seconds}\0`;
      } catch {
        return false;
      }
    }).length;
  // It ignores TERM, leaves the process group and drops the variable by which a job's processes are known.
  return { count, start: `(trap '' TERM; setsid env -i sleep ${seconds} < /dev/null > /dev/null 2>&1 &)` };
}
