// Addresses that several views link to. All are relative, so that they work under a base path.

const escaped = (text: string): string => encodeURIComponent(text.toWellFormed());

/** `path` with a query. What is null or undefined is left out. */
export function address(path: string, query: Record<string, string | number | boolean | null | undefined>): string {
  const pairs = Object.entries(query).flatMap(([name, value]) =>
    value == null ? [] : `${name}=${escaped(String(value))}`,
  );
  return pairs.length > 0 ? `${path}?${pairs.join("&")}` : path;
}

export function eventUrl(run: string, seq: number): string {
  return `runs/${run}/events/${seq}`;
}

export function seriesUrl(run: string, name: string): string {
  return address(`api/v1/runs/${run}/series`, { name });
}

/** `path` is as an artifact event gives it. */
export function artifactUrl(run: string, path: string): string {
  return `api/v1/runs/${run}/${path.split("/").map(escaped).join("/")}`;
}

/** Without `repeat`, every repeat of the instance. */
export function transcriptUrl(run: string, instance: string, repeat?: string | null): string {
  return address(`runs/${run}/conversation`, { instance, repeat });
}
