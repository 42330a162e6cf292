// Samples of very many values. Their keys are numbered once for all of them, so that pairing two looks nothing up.

export class Numbering {
  readonly keys: string[] = [];
  /** Of the first keys. It is filled only when a key is looked up. */
  private readonly numbers = new Map<string, number>();
  /** By other numberings' numbers, ours plus one. */
  private readonly translations = new Map<Numbering, Int32Array>();
  private translated = 0;

  find(key: string): number | undefined {
    const { keys, numbers } = this;
    for (let next = numbers.size; next < keys.length; next++) numbers.set(keys[next] as string, next);
    return numbers.get(key);
  }

  /** A key that is new gets the next number. */
  of(key: string): number {
    return this.find(key) ?? this.keys.push(key) - 1;
  }

  /** Our numbers for the keys that `other` numbers so. Each key is looked up once, however many lists have it. */
  translate(other: Numbering, theirs: readonly number[]): Int32Array {
    let known = this.translations.get(other) ?? new Int32Array(0);
    if (known.length < other.keys.length) {
      const longer = new Int32Array(other.keys.length);
      longer.set(known);
      this.translations.set(other, longer);
      known = longer;
    }
    const ours = new Int32Array(theirs.length);
    // While all our keys came from it, one that has no translation is new.
    const isOnlySource = this.translations.size === 1 && this.keys.length === this.translated;
    for (let at = 0; at < theirs.length; at++) {
      const number = theirs[at] as number;
      if (known[number] === 0) {
        const key = other.keys[number] as string;
        known[number] = isOnlySource ? this.keys.push(key) : this.of(key) + 1;
      }
      ours[at] = (known[number] as number) - 1;
    }
    if (isOnlySource) this.translated = this.keys.length;
    return ours;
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
    const number = this.numbering.find(key) ?? -1;
    let [low, high] = [0, this.size];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if ((this.numbers[middle] as number) < number) low = middle + 1;
      else high = middle;
    }
    return this.numbers[low] === number ? low : -1;
  }

  /** The values of each on the keys that they share. `other` has the same numbering. */
  pairsWith(other: NumberedSample): [readonly number[], readonly number[]] {
    if (Bun.deepEquals(this.numbers, other.numbers)) return [this.list, other.list];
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
