/** @jsxRuntime automatic */
/** @jsxImportSource preact */
// A run's artifacts, each with a preview.

import { h, type JSX } from "preact";
import prettyBytes from "pretty-bytes";
import type { GalleryItem } from "../../src/query/run/gallery";
import { plural } from "../../src/text/format";
import { address, artifactUrl } from "../addresses";
import { Ansi } from "../ansi";
import { Card, Pager } from "../parts";
import { NothingYet } from "./frame";

function Preview({ item: { name, preview }, url }: { item: GalleryItem; url: string }): JSX.Element {
  switch (preview.kind) {
    case "image":
      return (
        <a href={url}>
          <img src={url} alt={name} loading="lazy" />
        </a>
      );
    case "audio":
    case "video":
      return h(preview.kind, { src: url, controls: true, preload: "metadata" });
    case "text":
      return (
        // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it
        <pre tabIndex={0}>
          <Ansi text={preview.text} />
        </pre>
      );
    case "table":
      return (
        // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it
        <div class="table-wrap" tabIndex={0}>
          <table>
            {preview.title && <caption>{preview.title}</caption>}
            <thead>
              <tr>
                {preview.header.map((cell) => (
                  <th scope="col">{cell}</th>
                ))}
              </tr>
            </thead>
            <tbody>
              {preview.rows.map((row) => (
                <tr>
                  {row.map((cell) => (
                    <td class="clipped">{cell}</td>
                  ))}
                </tr>
              ))}
            </tbody>
          </table>
        </div>
      );
    case "none":
      return <p class="muted">No preview.</p>;
  }
}

/** public/image-steps.js moves it. A refresh brings new frames, and leaves the slider where it is. */
function ImageSteps({ id, item: { name, path, steps } }: { id: string; item: Required<GalleryItem> }): JSX.Element {
  const frames = steps.frames.map(({ step, path }) => [step, artifactUrl(id, path)]);
  const key = Bun.hash.crc32(name + steps.frames[0]?.path).toString(36);
  const last = frames.length - 1;
  return (
    <Card
      title={name}
      id={`steps-${key}`}
      aside={<a href={address(`runs/${id}/artifacts`, { each: true })}>{plural(steps.count, "step")}</a>}
    >
      {h(
        "image-steps",
        { "data-key": key, "data-frames": JSON.stringify(frames), "hx-morph-skip-children": "" },
        <a href={artifactUrl(id, path)}>
          <img src={artifactUrl(id, path)} alt={name} loading="lazy" />
        </a>,
        <label>
          <input type="range" max={last} value={last} aria-label={`Step of ${name}`} autocomplete="off" />
          <output />
        </label>,
      )}
    </Card>
  );
}

interface GalleryProps {
  each?: boolean;
  id: string;
  items: GalleryItem[];
  offset: number;
  size: number;
  total: number;
}

export function Gallery({ id, items, each, ...paging }: GalleryProps): JSX.Element {
  if (paging.total === 0) {
    return <NothingYet what="artifacts" example={{ type: "artifact", name: "Samples", path: "samples.png" }} />;
  }
  return (
    <div id="gallery">
      <div class="gallery">
        {items.map((item) => {
          if (item.steps) return <ImageSteps id={id} item={{ ...item, steps: item.steps }} />;
          const url = artifactUrl(id, item.path);
          const download = (
            <a href={url} download="">
              Download {prettyBytes(item.bytes)}
            </a>
          );
          return (
            <Card title={item.name} id={`artifact-${Bun.hash(item.path).toString(36)}`} aside={download}>
              <Preview item={item} url={url} />
              <p class="muted caption">
                <a href={url}>{item.path.replace(/^artifacts\//, "")}</a>
                {"cut" in item.preview && item.preview.cut && " · only its start is shown"}
              </p>
            </Card>
          );
        })}
      </div>
      <Pager {...paging} link={(offset) => address(`runs/${id}/artifacts`, { each, offset })} />
    </div>
  );
}
