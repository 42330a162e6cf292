import { closeSync, openSync, readSync } from "node:fs";
import canonicalize from "canonicalize";

export function sha256(data: string | Uint8Array): string {
  return Bun.CryptoHasher.hash("sha256", data, "hex");
}

/** SHA-256 of the RFC 8785 form, so key order and the spelling of numbers do not count. */
export function hashJson(value: object): string {
  return sha256(canonicalize(value) as string);
}

/** Reads in blocks, so memory does not follow the file's size. */
export function hashFile(path: string): string {
  const hasher = new Bun.CryptoHasher("sha256");
  const block = Buffer.allocUnsafe(1 << 20);
  const fd = openSync(path, "r");
  try {
    for (let size = readSync(fd, block); size > 0; size = readSync(fd, block)) hasher.update(block.subarray(0, size));
  } finally {
    closeSync(fd);
  }
  return hasher.digest("hex");
}
