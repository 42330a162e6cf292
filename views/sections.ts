/** The top bar's links. Like every address in a view they are relative, so that they work under a base path. */
export const sections = {
  experiments: "Experiments",
  runs: "Runs",
  compare: "Compare",
  searches: "Searches",
} as const;

export type Section = keyof typeof sections;
