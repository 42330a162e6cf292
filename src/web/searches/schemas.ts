// What the search routes take, and what they give.
import { t } from "elysia";

const orNull = <T extends Parameters<typeof t.Array>[0]>(schema: T) => t.Union([schema, t.Null()]);
const faults = t.Array(t.Object({ path: t.String(), message: t.String() }));
const curve = t.Object({ x: t.Array(t.Number()), y: t.Array(t.Number()) });

const measure = {
  candidate_id: t.String(),
  val_score: orNull(t.Number()),
  n: t.Integer({ description: "How many scores val_score is the median of." }),
  spread: orNull(t.Number({ description: "Their standard deviation." })),
  holdout: t.Optional(
    t.Object({ score: orNull(t.Number()), error: orNull(t.String()) }, { description: "Only with the token." }),
  ),
};

const search = {
  ref: t.String({ description: "launch/search" }),
  problem_key: t.String(),
  metric: t.String(),
  higher_is_better: t.Boolean(),
  state: t.String({ description: "running, parked, stopped, done, failed, crashed or unknown." }),
  last_error: orNull(t.String()),
  best: orNull(t.Object(measure, { description: "The top score." })),
  selected: orNull(t.Object(measure, { description: "The confirmed candidate in best/." })),
};

const candidate = {
  ...measure,
  parent_id: orNull(t.String()),
  operator: t.String(),
  status: t.String(),
  pruned: t.Boolean(),
};

export const listQuery = t.Object({ problem: t.Optional(t.String({ description: "Only this problem key." })) });
export const listReply = t.Object({ searches: t.Array(t.Object(search)), problems: faults });
export const searchReply = t.Object({ ...search, candidates: t.Array(t.Object(candidate)) });
export const progressReply = t.Object({ trials: curve, best: curve });
export const candidateReply = t.Object({ ...candidate, files: t.Array(t.String()), children: t.Array(t.String()) });
export const holdoutReply = t.Object({
  logs: t.Array(t.Object({ name: t.String(), text: t.String(), omitted: t.Integer() })),
});
export const problemsReply = t.Object({
  problems: t.Array(
    t.Object({
      id: t.String(),
      source: t.String(),
      metric: t.String(),
      higher_is_better: t.Boolean(),
      summary: t.String(),
    }),
  ),
  invalid: faults,
});

export const promoteBody = t.Object(
  {
    candidate: t.Optional(t.String({ description: "A candidate's id. The selected one by default." })),
    slug: t.Optional(t.String({ description: "Lowercase words joined by hyphens." })),
    title: t.Optional(t.String({ description: "The experiment's title." })),
    based_on: t.Optional(t.Array(t.String(), { description: "A list of experiments' ids." })),
  },
  { description: "An object; {} promotes the selected candidate." },
);
export const promoteReply = t.Object({
  experiment: t.String(),
  search: t.String(),
  candidate_id: t.String(),
  val_score: t.Number(),
});
