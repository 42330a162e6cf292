// A run's page, and the fragments that keep it current.
import { type AnyElysia, Elysia, t } from "elysia";
import { h } from "preact";
import { shortId } from "../../../views/format";
import { Artifacts } from "../../../views/runs/artifacts";
import { EarlierEvents, type FeedProps, LaterEvents, WholeEvent } from "../../../views/runs/feed";
import { RunPage, type RunPageProps } from "../../../views/runs/page";
import { wholeEvent } from "../../query/events";
import { readFeed } from "../../query/feed";
import type { FoundRun } from "../../runs/find";
import { isLive } from "../../runs/state";
import { stringifyJson } from "../../system/json";
import type { WebContext } from "../context";
import { fragment, noContent, page } from "../respond";
import { wholeNumber } from "../schemas";

/** A browser stalls on more text than this in one element; the JSON route has the rest. */
const MOST_SHOWN = 1_000_000;

export function runPages(context: WebContext): AnyElysia {
  const { home, reader } = context;
  const summary = async (found: FoundRun, feed?: FeedProps): Promise<RunPageProps> => {
    const run = await reader.detail(found);
    const live = isLive(run.state);
    // A finished run's page does not wait for a pass over its whole stream.
    return { run, live, feed, contents: live ? await reader.contents(found) : undefined };
  };
  const feedQuery = t.Object({
    after: t.Optional(wholeNumber("The seq to continue after", -1)),
    before: t.Optional(wholeNumber("The seq to go back from", 0)),
  });

  return new Elysia({ prefix: "/runs" })
    .get("/:id", async ({ params }) => {
      const found = reader.find(params.id);
      const props = await summary(found, await readFeed(home, found));
      return page(
        context,
        { title: `${props.run.experiment} ${shortId(found.id)}`, section: "runs" },
        h(RunPage, props),
      );
    })
    .get("/:id/summary", async ({ params }) => fragment(h(RunPage, await summary(reader.find(params.id)))))
    .get("/:id/files", async ({ params }) => {
      const found = reader.find(params.id);
      return fragment(h(Artifacts, { id: found.id, contents: await reader.contents(found) }));
    })
    .get(
      "/:id/feed",
      async ({ params, query }) => {
        const feed = await readFeed(home, reader.find(params.id), query);
        if (query.before !== undefined) return fragment(h(EarlierEvents, feed));
        return feed.live && feed.rows.length === 0 ? noContent() : fragment(h(LaterEvents, feed));
      },
      { query: feedQuery },
    )
    .get(
      "/:id/feed/:seq",
      async ({ params }) => {
        const found = reader.find(params.id);
        const text = stringifyJson((await wholeEvent(home, found, params.seq)).event, 2);
        return fragment(
          h(WholeEvent, { id: found.id, seq: params.seq, text: text.slice(0, MOST_SHOWN), length: text.length }),
        );
      },
      { params: t.Object({ id: t.String(), seq: wholeNumber("The event's seq", 0) }) },
    );
}
