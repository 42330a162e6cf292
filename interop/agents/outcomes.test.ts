// How each call to a real program can end. With RECORD=1, what it printed is kept as a fixture for the quick tests.
import { describe, expect, test } from "bun:test";
import { fixtureOf, OUTCOMES, PROGRAMS, solving } from "../../test/search/agents/support";
import { planLimit, RealLab } from "./lab";

const refusing = (status: number, error: object, headers = {}) => ({ status, error, headers });

const replies: Record<string, Record<string, object>> = {
  "claude-code": {
    solved: solving(5),
    "rate-limit": refusing(429, { type: "rate_limit_error", message: "Slow down." }, { "retry-after": "120" }),
    "plan-limit": planLimit(3600),
    "no-credit": refusing(400, { type: "invalid_request_error", message: "Your credit balance is too low." }),
    "bad-login": refusing(401, { type: "authentication_error", message: "This key is unknown." }),
    "bad-request": refusing(400, { type: "invalid_request_error", message: "This request is malformed." }),
    "over-budget": { ...solving(5), endless: true },
  },
  codex: {
    solved: solving(5),
    "rate-limit": refusing(429, { code: "rate_limit_exceeded", message: "Slow down." }),
    "plan-limit": refusing(429, { type: "usage_limit_reached", plan_type: "plus", resets_at: "now+259200" }),
    "no-credit": refusing(429, { type: "insufficient_quota", code: "insufficient_quota", message: "No quota." }),
    "bad-login": refusing(401, { code: "invalid_api_key", message: "This key is unknown." }),
    "bad-request": refusing(400, { type: "invalid_request_error", message: "This request is malformed." }),
  },
};

describe.each(Object.keys(PROGRAMS))("%s", (agent) => {
  test.each(OUTCOMES.filter((one) => one.agent === agent).map((one) => [one.name, one] as const))(
    "%s",
    async (name, { flags, expected }) => {
      const lab = await RealLab.start([replies[agent]?.[name] as object], name === "plan-limit" ? "file" : "variable");
      const save = process.env.RECORD ? lab.tap(PROGRAMS[agent] as string) : undefined;
      await lab.search(agent, ...flags, ...(save ? ["--no-sandbox"] : []));
      save?.(fixtureOf(agent, name));
      expect(lab.outcome()).toMatchObject(expected);
    },
  );

  test("with no login, the search is refused before it starts", async () => {
    const lab = await RealLab.start([], "none");
    const { code, stderr } = await lab.search(agent);
    expect([code, stderr]).toEqual([1, expect.stringContaining("is not logged in")]);
    expect((await lab.json(["search", "list"])).searches).toEqual([]);
  });
});
