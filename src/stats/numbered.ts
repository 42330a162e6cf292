// Samples of very many values. Their keys are numbered once for all of them, so that pairing two looks nothing up.

export class Numbering {
  readonly keys: string[] = [];
  readonly numbers = new Map<string, number>();

  /** A key that is new gets the next number. */
  of(keys: readonly string[]): Int32Array {
    const found = new Int32Array(keys.length);
    for (let at = 0; at < keys.length; at++) {
      const key = keys[at] as string;
      // Most lists are in the order of the first.
      let number = at < this.keys.length && this.keys[at] === key ? at : this.numbers.get(key);
      if (number === undefined) {
        number = this.keys.push(key) - 1;
        this.numbers.set(key, number);
      }
      found[at] = number;
    }
    return found;
  }
}

export class NumberedSample implements ReadonlyMap<string, number> {
  /** `numbers` rise, and `list` has a value for each. */
  constructor(
    readonly numbering: Numbering,
    readonly numbers: Int32Array,
    readonly list: readonly number[],
  ) {}

  get size(): number {
    return this.list.length;
  }

  /** Its place in `list`, or -1. */
  indexOf(key: string): number {
    const number = this.numbering.numbers.get(key) ?? -1;
    let [low, high] = [0, this.size];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if ((this.numbers[middle] as number) < number) low = middle + 1;
      else high = middle;
    }
    return this.numbers[low] === number ? low : -1;
  }

  /** The values of each on the keys that they share. `other` has the same numbering. */
  pairsWith(other: NumberedSample): [number[], number[]] {
    if (Bun.deepEquals(this.numbers, other.numbers)) return [this.list.slice(), other.list.slice()];
    const [own, theirs]: [number[], number[]] = [[], []];
    for (let at = 0, there = 0; at < this.size && there < other.size; ) {
      const gap = (this.numbers[at] as number) - (other.numbers[there] as number);
      if (gap === 0) {
        own.push(this.list[at] as number);
        theirs.push(other.list[there] as number);
      }
      if (gap <= 0) at++;
      if (gap >= 0) there++;
    }
    return [own, theirs];
  }

  get(key: string): number | undefined {
    return this.list[this.indexOf(key)];
  }

  has(key: string): boolean {
    return this.indexOf(key) >= 0;
  }

  keys(): MapIterator<string> {
    return this.numbers.values().map((number) => this.numbering.keys[number] as string);
  }

  values(): MapIterator<number> {
    return this.list.values();
  }

  entries(): MapIterator<[string, number]> {
    return this.keys().map((key, at): [string, number] => [key, this.list[at] as number]);
  }

  [Symbol.iterator](): MapIterator<[string, number]> {
    return this.entries();
  }

  forEach(visit: (value: number, key: string, sample: ReadonlyMap<string, number>) => void): void {
    for (const [key, value] of this) visit(value, key, this);
  }
}

export function valuesOf(sample: ReadonlyMap<string, number>): readonly number[] {
  return sample instanceof NumberedSample ? sample.list : [...sample.values()];
}
