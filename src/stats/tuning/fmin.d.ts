// The package has no types, and its `main` is not the module that its `type` says.
declare module "fmin/index.js" {
  /** `cost` writes its gradient into its second argument. */
  export function conjugateGradient(
    cost: (x: number[], gradient: number[]) => number,
    start: number[],
    options?: { maxIterations?: number },
  ): { x: number[]; fx: number };
}
