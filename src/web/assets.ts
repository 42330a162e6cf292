// Styles and scripts: ours from public/, and the libraries' from their packages.
import { staticPlugin } from "@elysiajs/static";
import { type AnyElysia, Elysia } from "elysia";
import htmx from "htmx.org/dist/htmx.min.js" with { type: "file" };
import uplot from "uplot/dist/uPlot.iife.min.js" with { type: "file" };
import uplotStyles from "uplot/dist/uPlot.min.css" with { type: "file" };
import { assetPath } from "../system/self";

export const vendorFiles = { "htmx.js": htmx, "uplot.js": uplot, "uplot.css": uplotStyles };

export async function assetRoutes(): Promise<AnyElysia> {
  // Revalidated on each use, so a new version of the program never meets an old script.
  const ours = await staticPlugin({
    assets: assetPath("public"),
    prefix: "/assets",
    directive: "no-cache",
    maxAge: null,
  });
  const app = new Elysia().use(ours);
  for (const [name, path] of Object.entries(vendorFiles)) {
    app.get(
      `/assets/vendor/${name}`,
      () => new Response(Bun.file(path), { headers: { "cache-control": "max-age=3600" } }),
    );
  }
  return app;
}
