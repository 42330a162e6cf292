// Pieces of request schemas. A description is also the hint that a wrong value gets.
import { t } from "elysia";

export function wholeNumber(purpose: string, minimum: number, maximum = Number.MAX_SAFE_INTEGER) {
  const range = maximum === Number.MAX_SAFE_INTEGER ? `from ${minimum}` : `from ${minimum} to ${maximum}`;
  return t.Integer({ minimum, maximum, description: `${purpose}: a whole number ${range}.` });
}
