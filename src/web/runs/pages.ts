// A run's page, tab by tab, and the fragments that keep it current.

import { type AnyElysia, Elysia } from "elysia";
import { type ComponentChild, h } from "preact";
import { z } from "zod";
import { address } from "../../../views/addresses";
import { Artifacts } from "../../../views/runs/artifacts";
import { ConversationView, Prompt, WholeText } from "../../../views/runs/conversation";
import { EarlierEvents, LaterEvents, WholeEvent, type WholeEventProps } from "../../../views/runs/feed";
import { RunFrame, type Tab } from "../../../views/runs/frame";
import { Gallery } from "../../../views/runs/gallery";
import { INSTANCES_PER_PAGE, Instances } from "../../../views/runs/instances";
import { EventView, LONGEST_SEARCH, Log } from "../../../views/runs/log";
import { AllMetrics } from "../../../views/runs/metrics";
import { Overview } from "../../../views/runs/page";
import { flag, wholeNumber } from "../../app/input";
import { perform } from "../../app/operation";
import { afterSeq, instanceFilter, readEvent, readRunInstances, showRun } from "../../app/runs/read";
import { offset } from "../../app/runs/selection";
import { promptOf, readConversation, TURNS_PER_PAGE, wholeTextOf } from "../../query/events/conversation";
import { readFeed, rowsAround } from "../../query/events/feed";
import { wholeEvent } from "../../query/events/pages";
import { repeatCommands } from "../../query/run/command";
import { ARTIFACTS_PER_PAGE, galleryItems } from "../../query/run/gallery";
import { outlooksOf } from "../../query/run/outlook";
import type { RunContents, RunDetail } from "../../query/run/run";
import { exhibitsOf } from "../../query/run/shelf";
import { packedMetrics } from "../../query/series/cache";
import type { FoundRun } from "../../runs/find";
import { isLive, mayChange } from "../../runs/run/state";
import { stringifyJson } from "../../system/formats/json";
import { cacheDir } from "../../system/places";
import { shortId } from "../../text/format";
import type { WebContext } from "../context";
import { queryOf } from "../request";
import { fragment, noContent, page, plainText } from "../respond";
import { knownCharts } from "./charts";

/** A browser stalls on more text than this in one element; the JSON route has the rest. */
const MOST_SHOWN = 200_000;

const search = z
  .string()
  .max(LONGEST_SEARCH)
  .optional()
  .describe(`the text to look for: up to ${LONGEST_SEARCH} characters`);
const feedQuery = z.object({ after: afterSeq, before: wholeNumber("the seq to go back from", 0), q: search });
const word = z.string().optional();
const conversationQuery = z.object({ channel: word, speaker: word, instance: word, repeat: word, offset });
const metricsQuery = z.object({ q: search, offset });
const galleryQuery = z.object({ offset, each: flag("give each step of an image its own card") });
const textQuery = z.object({ prompt: flag("what the call was given, and not its reply") });
const seqOf = ({ request, params }: TabRequest): number => queryOf(readEvent.input, request, params).seq;

interface TabState {
  found: FoundRun;
  runDir: string;
  run: RunDetail;
  contents: RunContents | undefined;
  /** False in a refresh, which leaves out what the page keeps for itself. */
  first: boolean;
}

type TabRequest = { request: Request; params: { id: string } };

export function runPages(context: WebContext): AnyElysia {
  const { home, project } = context;
  const { reader } = context.index;

  /** The whole page, or for htmx its frame alone. */
  async function show(
    { request, params }: TabRequest,
    tab: Tab | undefined,
    body: (state: TabState) => Promise<ComponentChild>,
  ) {
    const found = reader.find(params.id);
    const run = await perform(showRun, context, { id: found.id });
    const first = !request.headers.has("hx-request");
    // A finished run's page does not wait for a pass over its whole stream.
    const contents = mayChange(run.state) ? await reader.contents(found) : undefined;
    const outlook = (await outlooksOf(context, isLive(run.state) && run.started_at ? [run] : [])).get(run.id);
    const { pathname, search } = new URL(request.url);
    const content = h(
      RunFrame,
      { run, tab, refresh: pathname.slice(1) + search, detail: contents?.detail, outlook },
      await body({ found, runDir: home.runDir(found), run, contents, first }),
    );
    const frame = { title: `${run.experiment} ${shortId(run.id)}`, assets: ["run.css", "image-steps.js"] };
    return first ? page(context, { ...frame, section: "runs" }, content) : fragment(content);
  }

  async function whole(found: FoundRun, seq: number): Promise<WholeEventProps> {
    const json = stringifyJson((await wholeEvent(home, found, seq)).event, 2);
    return { id: found.id, seq, text: json.slice(0, MOST_SHOWN), length: json.length };
  }

  return new Elysia()
    .get("/runs/:id", (asked) =>
      show(asked, "", async ({ found, run, contents, first }) => {
        const feed = first ? await readFeed(home, found) : undefined;
        const startable = project !== undefined && run.project === project.name;
        return h(Overview, {
          run,
          contents,
          feed,
          startable,
          commands: repeatCommands(run),
          knownCharts: knownCharts(asked.request),
        });
      }),
    )
    .get("/runs/:id/metrics", (asked) =>
      show(asked, undefined, async ({ run }) => h(AllMetrics, { run, ...queryOf(metricsQuery, asked.request) })),
    )
    .get("/runs/:id/log", (asked) =>
      show(asked, "log", async ({ found, first }) => {
        const { q = "" } = queryOf(feedQuery, asked.request);
        return h(Log, { id: found.id, q, feed: first ? await readFeed(home, found, { q }) : undefined });
      }),
    )
    .get("/runs/:id/conversation", (asked) =>
      show(asked, "conversation", async ({ run: { id }, runDir }) => {
        const query = queryOf(conversationQuery, asked.request);
        return h(ConversationView, {
          id,
          query,
          conversation: await readConversation(runDir, query),
          pageSize: TURNS_PER_PAGE,
        });
      }),
    )
    .get("/runs/:id/instances", (asked) =>
      show(asked, "instances", async ({ run }) => {
        const query = queryOf(instanceFilter, asked.request);
        return h(Instances, {
          run,
          query,
          table: await perform(readRunInstances, context, { ...query, id: run.id, limit: INSTANCES_PER_PAGE }),
        });
      }),
    )
    .get("/runs/:id/artifacts", (asked) =>
      show(asked, "artifacts", async ({ found, runDir }) => {
        const { offset = 0, each } = queryOf(galleryQuery, asked.request);
        const paging = { offset, size: ARTIFACTS_PER_PAGE, each };
        const { exhibits, total } = await exhibitsOf(runDir, paging);
        return h(Gallery, { id: found.id, items: await galleryItems(runDir, exhibits), ...paging, total });
      }),
    )
    .get("/runs/:id/events/:seq", (asked) =>
      show(asked, undefined, async ({ found }) =>
        h(EventView, { whole: await whole(found, seqOf(asked)), rows: await rowsAround(home, found, seqOf(asked)) }),
      ),
    )
    .get("/runs/:id/files", async ({ params }) => {
      const found = reader.find(params.id);
      // The page's charts need a pass over the stream too, and should not have to share the processor with this one.
      await packedMetrics(home.runDir(found), cacheDir(context.env));
      return fragment(h(Artifacts, { id: found.id, contents: await reader.contents(found) }));
    })
    .get("/runs/:id/feed", async ({ params, request }) => {
      const query = queryOf(feedQuery, request);
      const feed = await readFeed(home, reader.find(params.id), query);
      if (query.before !== undefined) return fragment(h(EarlierEvents, feed));
      return isLive(feed.state) && feed.last === (query.after ?? -1) ? noContent() : fragment(h(LaterEvents, feed));
    })
    .get("/runs/:id/feed/:seq", async (asked) =>
      fragment(h(WholeEvent, await whole(reader.find(asked.params.id), seqOf(asked)))),
    )
    .get("/runs/:id/prompt/:seq", async (asked) => {
      const { id } = reader.find(asked.params.id);
      const call = await perform(readEvent, context, { id, seq: seqOf(asked) });
      const url = address(`runs/${id}/text/${call.seq}`, { prompt: true });
      return fragment(h(Prompt, { messages: promptOf(call), url }));
    })
    .get("/runs/:id/text/:seq", async (asked) => {
      const { id } = reader.find(asked.params.id);
      const turn = await perform(readEvent, context, { id, seq: seqOf(asked) });
      const text = wholeTextOf(turn, queryOf(textQuery, asked.request).prompt);
      if (!asked.request.headers.has("hx-request")) return plainText(text);
      const url = `runs/${id}/text/${turn.seq}`;
      return fragment(h(WholeText, { text: text.slice(0, MOST_SHOWN), length: text.length, url }));
    });
}
