// How a request says which runs it is about, for the list and its page alike.

import { z } from "zod";
import { text, wholeNumber } from "../input";

export const offset = wholeNumber("how many to skip", 0);

export const runSelection = z.object({
  where: text(
    "comparisons (=, !=, <, >, in, contains) joined by and, or, not, such as params.lr < 1e-2 and state = 'completed'",
  ),
  sort: text("names separated by commas; - before one is descending (default: newest first)"),
  columns: text("the fields to keep, separated by commas (default in a table: results, and the params that differ)"),
  limit: wholeNumber("the most runs to list (default: 50, and all in an export)", 0),
  offset,
});
