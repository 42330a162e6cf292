import { type ErrorCode, toTrialbookError } from "../system/errors";

/** An error as plain data, to show beside what could be read. */
export interface Failure {
  code: ErrorCode;
  message: string;
  hint: string | null;
}

export function failureOf(error: unknown): Failure {
  const { code, message, hint } = toTrialbookError(error);
  return { code, message, hint };
}
