// Thins rows for a chart as they stream by, in bounded memory.

export const MOST_CHART_ROWS = 512;

const BACKLOG = 8192;

interface Row {
  index: number;
  /** x, then each y. NaN is a gap. */
  values: number[];
}

/** Keeps the first row, the last, and of each stretch every column's lowest, highest and first gap. */
export class Thinner {
  count = 0;
  private rows: Row[] = [];

  constructor(private readonly lines: number) {}

  add(values: number[]): void {
    this.rows.push({ index: this.count++, values });
    if (this.rows.length >= BACKLOG) this.compact();
  }

  finish(): number[][] {
    if (this.rows.length > MOST_CHART_ROWS) this.compact();
    return this.rows.map(({ values }) => values);
  }

  /** A stretch's length is a power of two, so a later, longer one is made of whole earlier ones and loses no extreme. */
  private compact(): void {
    const { rows, lines } = this;
    const stretches = Math.floor((MOST_CHART_ROWS - 2) / (3 * lines));
    const shift = Math.ceil(Math.log2(this.count / stretches));
    const kept = new Set([rows[0], rows.at(-1)]);
    for (let column = 1; column <= lines; column++) {
      const [lows, highs, gaps]: [Row[], Row[], Row[]] = [[], [], []];
      for (const row of rows) {
        const stretch = row.index >> shift;
        const value = row.values[column] as number;
        if (Number.isNaN(value)) gaps[stretch] ??= row;
        else {
          if (value < (lows[stretch]?.values[column] ?? Number.POSITIVE_INFINITY)) lows[stretch] = row;
          if (value > (highs[stretch]?.values[column] ?? Number.NEGATIVE_INFINITY)) highs[stretch] = row;
        }
      }
      for (const row of [...lows, ...highs, ...gaps]) kept.add(row);
    }
    this.rows = rows.filter((row) => kept.has(row));
  }
}
