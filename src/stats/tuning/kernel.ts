// How alike two points' results are expected to be, and the linear algebra on a table of that.
import dtrsv from "@stdlib/blas-base-dtrsv";
import { CholeskyDecomposition, Matrix } from "ml-matrix";
import type { Point } from "./axes";

/** The Matérn kernel of smoothness 5/2, with a length for each axis. */
export class Kernel {
  private readonly weights: number[];

  constructor(
    private readonly ordered: readonly boolean[],
    logLengths: readonly number[],
  ) {
    this.weights = logLengths.map((length) => 5 * Math.exp(-2 * length));
  }

  /** One axis's part of the squared distance. Unordered choices are all equally far apart. */
  private part(a: Point, b: Point, axis: number): number {
    const gap = (a[axis] as number) - (b[axis] as number);
    return (this.weights[axis] as number) * (this.ordered[axis] ? gap * gap : gap === 0 ? 0 : 0.5);
  }

  distance(a: Point, b: Point): number {
    let sum = 0;
    for (let axis = 0; axis < a.length; axis++) sum += this.part(a, b, axis);
    return Math.sqrt(sum);
  }

  between(a: Point, b: Point): number {
    const r = this.distance(a, b);
    return (1 + r + (r * r) / 3) * Math.exp(-r);
  }

  /** Adds `factor` times the derivative of `between`, by each log length, to `gradient`. */
  addSlopes(a: Point, b: Point, factor: number, gradient: number[]): void {
    const r = this.distance(a, b);
    const slope = (factor * (1 + r) * Math.exp(-r)) / 3;
    for (let axis = 0; axis < a.length; axis++)
      gradient[axis] = (gradient[axis] as number) + slope * this.part(a, b, axis);
  }
}

/** The covariance of some noisy results, as its Cholesky factor. */
export class Covariance {
  private readonly size: number;
  private readonly factor: Float64Array;

  constructor(kernel: Kernel, points: readonly Point[], noises: readonly number[]) {
    const size = points.length;
    const table = new Matrix(size, size);
    for (let row = 0; row < size; row++) {
      table.set(row, row, 1 + (noises[row] as number));
      for (let column = 0; column < row; column++) {
        const value = kernel.between(points[row] as Point, points[column] as Point);
        table.set(row, column, value).set(column, row, value);
      }
    }
    const lower = new CholeskyDecomposition(table).lowerTriangularMatrix;
    this.size = size;
    this.factor = new Float64Array(size * size);
    for (let row = 0; row < size; row++) this.factor.set(lower.getRow(row), row * size);
  }

  logDeterminant(): number {
    let sum = 0;
    for (let at = 0; at < this.size; at++) sum += 2 * Math.log(this.factor[at * (this.size + 1)] as number);
    return sum;
  }

  private divide(vector: Float64Array, how: "no-transpose" | "transpose", from: number): Float64Array {
    const { size, factor } = this;
    return dtrsv.ndarray("lower", how, "non-unit", size - from, factor, size, 1, from * (size + 1), vector, 1, from);
  }

  /** Divides `vector` by the factor, in place. */
  whiten(vector: Float64Array): Float64Array {
    return this.divide(vector, "no-transpose", 0);
  }

  /** Divides `vector` by the covariance, in place. If it is zero before `from`, that part may be left out. */
  solve(vector: Float64Array, from = 0): Float64Array {
    return this.divide(this.divide(vector, "no-transpose", from), "transpose", from);
  }

  /** A column of the inverse, from the diagonal down. */
  inverseColumn(column: number): Float64Array {
    return this.solve(new Float64Array(this.size).fill(1, column, column + 1), column);
  }
}
