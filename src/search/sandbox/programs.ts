// The files that programs need, wherever they are installed: the system's, and those under a home that is hidden.
import { statSync } from "node:fs";
import { basename, delimiter, dirname, isAbsolute, join } from "node:path";
import { type Env, userHome } from "../../system/places";
import { linksOn, realPath } from "./links";

const SYSTEM = [
  ...["/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/libx32", "/etc", "/opt", "/sys"],
  ...["/nix/store", "/gnu/store", "/home/linuxbrew/.linuxbrew"],
  // Often links to somewhere else.
  ...["/etc/resolv.conf", "/etc/localtime", "/etc/ssl/certs"],
];

/** Variables that list places from which programs load code or certificates. */
const SEARCH_PATHS = [
  ...["LD_LIBRARY_PATH", "PYTHONPATH", "NODE_PATH"],
  ...["SSL_CERT_FILE", "SSL_CERT_DIR", "NODE_EXTRA_CA_CERTS", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE"],
];

/** What lies beside an installation's bin/. The folder above is not shown whole, as ~/.cargo also holds a login. */
const BESIDE_BIN = ["lib", "lib64", "libexec", "include", "share", "ssl", "pyvenv.cfg"];

const SCRIPT = /\.(sh|bash|py|[cm]?js|ts|rb|pl|jl|R)$/;

/** What the programs in a folder need. */
function installationAt(folder: string): string[] {
  const packages = /^.*?\/node_modules(?=\/|$)/.exec(folder)?.[0];
  if (packages) return [packages];
  // A version manager, such as pyenv, keeps its versions beside its shims.
  if (basename(folder) === "shims") return [dirname(folder)];
  return basename(folder) === "bin" ? [folder, ...BESIDE_BIN.map((name) => join(dirname(folder), name))] : [];
}

function listed(env: Env, name: string): string[] {
  return (env[name] ?? "").split(delimiter).filter(isAbsolute);
}

/** What any command may read: the system, and what PATH and its like point to. */
export function commonFiles(env: Env): string[] {
  return [
    ...SYSTEM,
    ...listed(env, "PATH").flatMap((folder) => [folder, ...installationAt(folder)]),
    ...SEARCH_PATHS.flatMap((name) => listed(env, name)),
  ];
}

/** What a program or script needs, at each link on the way to it. Nothing if `word` names neither. */
export function programFiles(word: string, env: Env): string[] {
  const path = word.includes("/") ? word : Bun.which(word, { PATH: listed(env, "PATH").join(delimiter) });
  const real = path && isAbsolute(path) && realPath(path);
  if (!real) return [];
  const stats = statSync(real);
  if (!stats.isFile() || !(stats.mode & 0o111 || SCRIPT.test(real))) return [];
  const folders = [...linksOn(path).map((link) => link.path), real].map(dirname);
  return [path, ...folders.flatMap(installationAt), ...(SCRIPT.test(real) ? [dirname(real)] : [])];
}

/** As `programFiles`, but a folder stands for itself. */
export function libraryFiles(name: string, env: Env): string[] {
  return isAbsolute(name) && realPath(name) && statSync(name).isDirectory() ? [name] : programFiles(name, env);
}

/** The words of a command that may name a program: its first, or with `sh -c` all those of the script. */
export function namedIn([program = "", flag, script]: readonly string[], env: Env): string[] {
  if (flag !== "-c" || script === undefined) return [program];
  const expanded = script
    .replace(/\$\{?(\w+)\}?/g, (whole, name: string) => env[name] ?? whole)
    .replace(/(?<=^|\s)~(?=\/)/g, () => userHome(env));
  const words = expanded.match(/(?:"[^"]*"|'[^']*'|[^\s;&|<>()"'])+/g) ?? [];
  return [program, ...words.map((word) => word.replace(/["']/g, ""))];
}
