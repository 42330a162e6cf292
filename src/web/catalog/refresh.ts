// Pages that refresh themselves, and are sent again only when they have changed.
import { type ComponentType, h } from "preact";
import type { Refresh } from "../../../views/catalog/page";
import type { PageFrame } from "../../../views/layout";
import { stringifyJson } from "../../system/formats/json";
import type { WebContext } from "../context";
import { fragment, noContent, page } from "../respond";

export function catalogFrame(title: string): PageFrame {
  return { title, section: "experiments", assets: ["catalog.css", "report.css", "lineage.css", "lineage.js"] };
}

export function refreshing<Props extends object>(
  context: WebContext,
  request: Request,
  title: string,
  view: ComponentType<Props & Refresh>,
  props: Props,
): Response {
  const { pathname, searchParams } = new URL(request.url);
  // The minute is part of it, so that "3m ago" moves on.
  const version = Bun.hash(stringifyJson([props, Math.floor(Date.now() / 60_000)])).toString(36);
  const isRefresh = request.headers.has("hx-request");
  if (isRefresh && searchParams.get("seen") === version) return noContent();
  searchParams.set("seen", version);
  const content = h(view, { ...props, url: `${pathname.slice(1)}?${searchParams}` });
  return isRefresh ? fragment(content) : page(context, catalogFrame(title), content);
}
