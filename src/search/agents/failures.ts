// Tells a provider's refusals apart, and finds when a rate limit ends.
import { parseDuration } from "../../text/duration";
import type { AgentCall, AgentErrorKind, AgentFailure } from "./agent";

/** In this order: OpenAI answers 429 when credit has run out, and a plan's limit offers more credit for sale. */
const SIGNS: [kind: AgentErrorKind, status: number, words: RegExp][] = [
  [
    "out_of_credits",
    402,
    /credit balance|insufficient.(quota|credits)|requires more credits|out of credits|billing details/i,
  ],
  ["rate_limited", 429, /(rate|usage).limit|too many requests/i],
  [
    "login_expired",
    401,
    /401 unauthorized|not logged in|(log|sign) in again|run \/login|refresh token|token (has |is )?expired/i,
  ],
];

const HEADINGS: Partial<Record<AgentErrorKind, string>> = {
  rate_limited: "the agent hit a rate limit",
  out_of_credits: "the agent's account has no credit",
  login_expired: "the agent's login was refused",
};

/** From "try again in 1m30s", "retry in 55.5s", Google's `retryDelay`, "try again at 9:56 PM" or "try again at Dec 29th, 2026 9:18 AM", in local time. */
export function resetTimeIn(text: string, now = new Date()): Date | undefined {
  const span = /(?:(?:try again|retry) (?:in|after) |"retryDelay": ?")((?:\d[\d.]* ?[a-z]+ ?)+)/i.exec(text)?.[1];
  const seconds = span && parseDuration(span.trim());
  if (seconds) return new Date(now.getTime() + seconds * 1000);
  const [, day, clock] = /try again at (?:(\w+ \d+\w*, \d{4}) )?(\d+:\d\d [AP]M)/i.exec(text) ?? [];
  const minute = Date.parse(`${day?.replace(/(?<=\d)[a-z]+/, "") ?? now.toDateString()} ${clock}`);
  // The seconds are not printed, so the limit may last to the end of that minute.
  return minute ? new Date(minute + 60_000) : undefined;
}

export function agentFailure(kind: AgentErrorKind, text: string, retryAt = resetTimeIn(text)): AgentFailure {
  const message = [HEADINGS[kind], text].filter(Boolean).join(": ");
  return { kind, message, ...(kind === "rate_limited" && retryAt && { retryAt }) };
}

/** `text` is the error that a failed call ended with, never what the model or its tools said. */
export function refusal(text: string, status?: unknown, retryAt = resetTimeIn(text)): AgentFailure {
  // Waiting brings no credit, so a refusal that names a time is a rate limit, whatever it says of billing.
  if (status === 429 && retryAt) return agentFailure("rate_limited", text, retryAt);
  const kind = SIGNS.find(([, code, words]) => status === code || words.test(text))?.[0];
  return agentFailure(kind ?? "error", text, retryAt);
}

export function cutShort({ timeoutMs }: AgentCall, kind: "aborted" | "timeout"): AgentFailure {
  const seconds = Math.round(timeoutMs / 100) / 10;
  return { kind, message: kind === "aborted" ? "the agent was stopped" : `the agent timed out after ${seconds} s` };
}

export function overBudget({ costLimit = 0 }: AgentCall): AgentFailure {
  return { kind: "over_budget", message: `its share of the cost limit, $${costLimit}, was not enough` };
}
