// Addresses that several views link to. All are relative, so that they work under a base path.

export const escaped = (text: string): string => encodeURIComponent(text.toWellFormed());

/** A name as a part of a path. Its slashes stay, as they do in an experiment's id. */
export const inPath = (name: string): string => name.split("/").map(escaped).join("/");

type QueryValue = string | number | boolean | null | undefined;

/** `path` with a query. What is null or undefined is left out, and a list repeats its name. */
export function address(path: string, query: Record<string, QueryValue | QueryValue[]>): string {
  const pairs = Object.entries(query).flatMap(([name, given]) =>
    [given].flat().flatMap((value) => (value == null ? [] : `${name}=${escaped(String(value))}`)),
  );
  return pairs.length > 0 ? `${path}?${pairs.join("&")}` : path;
}

export function eventUrl(run: string, seq: number): string {
  return `runs/${run}/events/${seq}`;
}

/** `path` is as an artifact event gives it. */
export function artifactUrl(run: string, path: string): string {
  return `api/v1/runs/${run}/${inPath(path)}`;
}

/** Without `repeat`, every repeat of the instance. */
export function transcriptUrl(run: string, instance: string, repeat?: string | null): string {
  return address(`runs/${run}/conversation`, { instance, repeat });
}
