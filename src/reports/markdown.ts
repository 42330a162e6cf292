// Markdown as HTML that is safe to show: no raw HTML, nothing loaded from elsewhere, and few kinds of link.
import MarkdownIt from "markdown-it";

export const MAX_MARKDOWN_BYTES = 2 ** 20;

export interface MarkdownPlace {
  /** The address of the page, which a link to a heading needs because of `<base>`. */
  page: string;
  /** Starts each heading's id, so that it is unique on that page. */
  prefix: string;
}

const FOLLOWED = /^(https?:\/\/|mailto:)/i;

const NOT_UTF8 = '<p class="muted">Some characters could not be read. Save the file as UTF-8.</p>';

const markdown = new MarkdownIt({ html: false });
const { escapeHtml } = markdown.utils;

// An image would be a request to another host, or to a file that a snapshot lacks.
markdown.renderer.rules.image = (tokens, at) => {
  const address = String(tokens[at]?.attrGet("src"));
  const label = escapeHtml(tokens[at]?.content || "image");
  return FOLLOWED.test(address) ? `<a href="${escapeHtml(address)}" rel="noreferrer">${label}</a>` : label;
};

const slugOf = (heading: string): string =>
  heading
    .toLowerCase()
    .replace(/[^\p{L}\p{N}\s_-]/gu, "")
    .replace(/\s/g, "-");

export function renderMarkdown(text: string, { page, prefix }: MarkdownPlace): string {
  const tokens = markdown.parse(text, {});
  for (const [at, token] of tokens.entries()) {
    // The page and its cards have the two top levels.
    if (token.type.startsWith("heading_")) token.tag = `h${Math.min(6, Math.max(3, Number(token.tag[1]) + 1))}`;
    if (token.type === "heading_open") token.attrSet("id", `${prefix}-${slugOf(tokens[at + 1]?.content ?? "")}`);
    for (const link of token.children?.filter(({ type }) => type === "link_open") ?? []) {
      const address = String(link.attrGet("href"));
      if (address.startsWith("#")) link.attrSet("href", `${page}#${prefix}-${address.slice(1)}`);
      else if (FOLLOWED.test(address)) link.attrSet("rel", "noreferrer");
      else link.attrs = [["title", address]];
    }
  }
  return markdown.renderer.render(tokens, markdown.options, {}) + (text.includes("\ufffd") ? NOT_UTF8 : "");
}
