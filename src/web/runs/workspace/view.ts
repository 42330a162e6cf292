// The workspace's address.
import type { View } from "../../../../views/runs/workspace/view";
import { text, texts, wholeNumber } from "../../../app/input";
import { runSelection } from "../../../app/runs/selection";
import { MOST_LINES } from "../../../query/series/overlay";
import { queryOf } from "../../request";

const viewQuery = runSelection.extend({
  experiment: texts("the experiments to show"),
  state: texts("the states to show"),
  tag: texts("the tags to show"),
  group: text("the fields to group by, separated by commas"),
  limit: wholeNumber("the rows on a page", 1, MOST_LINES),
  selected: text("the ticked rows' keys, separated by commas"),
});

export const viewOf = (request: Request): View => queryOf(viewQuery, request);
