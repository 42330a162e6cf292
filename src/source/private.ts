// Files that hold keys or passwords. A run may need them, but they are kept for their owner alone, and never shown.
import { basename } from "node:path";
import { listed } from "../text/format";

const NAMES = `
  \\.env.* .*\\.env id_(rsa|dsa|ecdsa|ed25519)(_[\\w-]+)? .*\\.(key|p12|pfx|ppk|jks|keystore) [._]netrc \\.pgpass \\.pypirc \\.npmrc
  \\.git-credentials kaggle\\.json (.*[._-])?(service[_-]?account|client_secret).*\\.json
  (.*[._-])?(credentials?|secrets?)(\\.(json|ya?ml|toml|ini|cfg|txt))? \\.?(api[_-]?keys?|token)(\\.(json|txt))?`;
const PRIVATE_NAME = new RegExp(`^(${NAMES.trim().split(/\s+/).join("|")})$`, "i");
const PRIVATE_KEY = /-----BEGIN [A-Z ]*PRIVATE KEY( BLOCK)?-----(\\n|\s)+[\w+/-]/;

/** By its name or its text. A diff is as private as the files that it quotes. */
export function looksPrivate(path: string, text = ""): boolean {
  const quoted = /\.(diff|patch)$/.test(path) ? [...text.matchAll(/^(?:---|\+\+\+) "?[ab]\/([^"\t\n]+)/gm)] : [];
  if (quoted.some(([, name = ""]) => looksPrivate(name))) return true;
  return PRIVATE_NAME.test(basename(path)) || PRIVATE_KEY.test(text);
}

/** Whether its owner closed it to others, and not the umask. `chmod 700` on a script only makes it run. */
export function isClosed(mode: number): boolean {
  return (mode & 0o144) === 0 && (process.umask() & 0o044) !== 0o044;
}

export function privateWarning(paths: readonly string[], advice: string): string[] {
  if (paths.length === 0) return [];
  const [verb, pronoun] = paths.length === 1 ? ["looks", "it is"] : ["look", "they are"];
  return [
    `${listed(paths)} ${verb} private, so ${pronoun} stored for you alone, and never shown or exported. ${advice}`,
  ];
}
