// What the search routes take, and what they give.
import { type TSchema, t } from "elysia";
import { wholeNumber } from "../schemas";

const orNull = <T extends TSchema>(schema: T) => t.Union([schema, t.Null()]);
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
  resumes_at: orNull(t.String({ description: "When a parked search goes on by itself." })),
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

const text = (description: string) => t.Optional(t.String({ description }));

export const resumeQuery = t.Object({
  budget: t.Optional(t.Union([t.String(), t.Number()], { description: 'The time in all: seconds, or as in "10m".' })),
  max_evaluations: t.Optional(wholeNumber("The most trials in all", 0)),
  max_tokens: t.Optional(wholeNumber("The most tokens in all", 0)),
  max_cost_usd: t.Optional(t.Number({ minimum: 0, description: "The cost at which to park: US dollars, from 0." })),
  parallel: t.Optional(wholeNumber("How many operators work at once", 1)),
  wait: t.Optional(t.Boolean({ description: "After a rate limit, go on when it resets: true or false." })),
  sandbox: t.Optional(t.Boolean({ description: "Run the agent and its code in the sandbox: true or false." })),
});
export const startBody = t.Object(
  {
    problem: t.String({
      minLength: 1,
      description: "A problem's id, or a folder or spec file from the project's root.",
    }),
    name: text("The launch's name."),
    agent: text("The agent's name."),
    agent_command: text("The command agent's program, for sh -c."),
    model: text("The agent's model."),
    models: t.Optional(
      t.Record(t.String(), t.String(), { description: 'A model by operator, as in {"draft": "opus"}.' }),
    ),
    base_url: text("The openai agent's endpoint."),
    ...resumeQuery.properties,
  },
  { description: 'An object, such as {"problem": "antenna", "budget": "1m"}.' },
);
export const startReply = t.Object({
  ref: t.String(),
  searches: t.Array(t.Object({ ref: t.String(), log: t.String() })),
});

export const pruneQuery = t.Object({ reason: text("Why, for the record.") });
export const pruneReply = t.Object({ ref: t.String(), pruned: t.Array(t.String()), applied: t.Boolean() });
export const stopQuery = t.Object({
  ...pruneQuery.properties,
  graceful: t.Optional(t.Boolean({ description: "Let the work in flight land first: true or false." })),
});
export const stopReply = t.Object({ ref: t.String(), requested: t.Boolean(), state: t.String() });
