// What the demo's workloads share: their params, a seeded generator, and a way to report.

/** The params arrive as JSON on stdin. */
export function readParams<Params>(): Promise<Params> {
  return Bun.stdin.json();
}

/** An event is one line of JSON on stdout. */
export function emit(type: string, fields: object): void {
  console.log(JSON.stringify({ type, ...fields }));
}

/** Uniform numbers in [0, 1), the same for the same seed. */
export function generator(seed: number): () => number {
  let count = 0;
  let state = Bun.hash.crc32(String(seed)) || 1;
  return () => {
    state ^= state << 13;
    state ^= state >>> 17;
    state ^= state << 5;
    return ((state + Math.imul(++count, 0x9e3779b9)) >>> 0) / 2 ** 32;
  };
}
