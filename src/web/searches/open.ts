// What the search routes share. They load the search code on first use, to keep the server's start short.
import { requireProject } from "../../app/running/run";
import type { ReadOptions } from "../../search/reading/read";
import type { Searches } from "../../search/store/open";
import type { WebContext } from "../context";

export type SearchParams = { launch: string; search: string };

export function refIn({ launch, search }: SearchParams): string {
  return `${launch}/${search}`;
}

/** Opened for each request, so a change of back end in the config takes effect at once. */
export async function open({ project }: WebContext): Promise<Searches> {
  return (await import("../../search/store/open")).openSearches(requireProject(project).root);
}

/** An agent can reach this server over loopback, so the holdout is only for a reader with the token. */
export function visibleTo({ access }: WebContext, request: Request): ReadOptions {
  return { holdout: access.hasToken(request) };
}
