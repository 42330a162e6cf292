/** @jsxRuntime automatic */
/** @jsxImportSource preact */
import type { ComponentChildren, JSX } from "preact";
import { type Section, sections } from "./sections";

export interface PageFrame {
  title: string;
  section?: Section;
  /** The page's own styles and scripts, by their path under public/. */
  assets?: string[];
}

interface LayoutProps extends PageFrame {
  base: string;
  project: string | undefined;
  children?: ComponentChildren;
}

/** An error is never swapped in: the last good view stays, and app.js says what failed. */
const HTMX_CONFIG = JSON.stringify({
  noSwap: [204, 304, "4xx", "5xx"],
  morphIgnore: ["data-htmx-powered", "open"],
  includeIndicatorCSS: false,
});

const COMMON_ASSETS = [
  "vendor/uplot.css",
  "base.css",
  "components.css",
  "table.css",
  "chart.css",
  "feed.css",
  "vendor/htmx.js",
  "vendor/uplot.js",
  "app.js",
  "chart.js",
];

export function Layout({ title, section, assets = [], base, project, children }: LayoutProps): JSX.Element {
  return (
    <html lang="en">
      <head>
        <meta charset="utf-8" />
        <meta name="viewport" content="width=device-width, initial-scale=1" />
        <meta name="htmx-config" content={HTMX_CONFIG} />
        <title>{`${title} · Trialbook`}</title>
        <base href={base} />
        <link rel="icon" href="assets/icon.svg" />
        <script src="assets/theme.js" />
        {[...COMMON_ASSETS, ...assets].map((path) =>
          path.endsWith(".css") ? (
            <link rel="stylesheet" href={`assets/${path}`} />
          ) : (
            <script src={`assets/${path}`} type={path.startsWith("vendor/") ? undefined : "module"} defer />
          ),
        )}
      </head>
      <body>
        <header class="topbar">
          <a class="brand" href="./">
            <img src="assets/icon.svg" alt="" width="20" height="20" />
            <span>Trialbook</span>
          </a>
          <nav aria-label="Sections">
            {Object.entries(sections).map(([path, label]) => (
              <a href={path} aria-current={path === section ? "page" : undefined}>
                {label}
              </a>
            ))}
          </nav>
          <span class="project">{project}</span>
          <button type="button" class="quiet" id="theme" aria-label="Switch between light and dark">
            ◐
          </button>
        </header>
        <main>{children}</main>
        <div id="toast" role="alert" hidden />
      </body>
    </html>
  );
}
