// A real sshd and a real nginx on loopback, with keys and settings of their own. Both end with the test.
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { findProgram } from "../../scripts/programs";
import type { Sandbox } from "../../test/support/sandbox";
import { until } from "../../test/support/until";

export const manual = await Bun.file(join(import.meta.dir, "../../docs/remote.md")).text();

export function freePort() {
  using listener = Bun.listen({ hostname: "127.0.0.1", port: 0, socket: { data() {} } });
  return listener.port;
}

export function answering(url: string) {
  return until(() => fetch(url).catch(() => undefined));
}

/** Returns the ssh command under which the host `cluster` is this server. */
export async function startSshd(box: Sandbox) {
  const [port, at] = [freePort(), (name: string) => join(box.root, name)];
  for (const key of ["host", "client"]) await Bun.$`ssh-keygen -q -t ed25519 -N "" -f ${at(key)}`;
  if (process.getuid?.() === 0) mkdirSync("/run/sshd", { recursive: true });
  const files = {
    sshd_config: `ListenAddress 127.0.0.1:${port}\nHostKey ${at("host")}\nAuthorizedKeysFile ${at("client.pub")}
      PidFile none\nStrictModes no\nUsePAM yes\nAuthenticationMethods publickey\nPermitUserRC no\n`,
    ssh_config: `Host cluster\nHostName 127.0.0.1\nPort ${port}\nIdentityFile ${at("client")}\nIdentitiesOnly yes
      IdentityAgent none\nUserKnownHostsFile ${at("known_hosts")}\nBatchMode yes\n`,
    known_hosts: `[127.0.0.1]:${port} ${await Bun.file(at("host.pub")).text()}`,
  };
  box.write(files, box.root);
  const { output } = box.spawn([findProgram("sshd") as string, "-D", "-e", "-f", at("sshd_config")]);
  await until(() => output.stderr.includes("Server listening"));
  return ["ssh", "-F", at("ssh_config")];
}

/** Serves the manual's `location` block, with `upstream` as its target. Returns the port. */
export async function startNginx(box: Sandbox, upstream: string) {
  const port = freePort();
  const location = /^location .*?^}/ms.exec(manual)?.[0].replace("http://127.0.0.1:8340", upstream);
  const folders = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map((kind) => `${kind}_temp_path tmp;`);
  const config = `daemon off; master_process off; pid nginx.pid; events {}
    http { access_log off; ${folders.join(" ")} server { listen 127.0.0.1:${port}; ${location} } }`;
  box.write({ "nginx.conf": config }, box.root);
  box.spawn([findProgram("nginx") as string, "-e", "stderr", "-p", box.root, "-c", "nginx.conf"]);
  await answering(`http://127.0.0.1:${port}`);
  return port;
}
