// agent_stream.jsonl: what an agent says, as it says it.
import { join } from "node:path";
import type { JsonObject } from "../../system/formats/json";
import { LineAppender } from "../../system/formats/jsonl";
import type { Secrets } from "../../system/secrets";
import { STREAM_FILE } from "../records/layout";
import { asciiJson, timestamp } from "../records/records";

const MAX_STREAM_BYTES = 64_000_000;

/** Opened before the agent starts, so nothing that the agent puts in the file's place gets written to. */
export class AgentStream implements Disposable {
  private readonly file: LineAppender;

  constructor(
    dir: string,
    private readonly secrets: Secrets,
  ) {
    this.file = new LineAppender(join(dir, STREAM_FILE));
  }

  readonly emit = (event: JsonObject): void => {
    if (this.file.size > MAX_STREAM_BYTES) return;
    this.write(this.secrets.maskJson(event));
    if (this.file.size > MAX_STREAM_BYTES) this.write({ type: "stderr", text: "[the stream is cut here, at 64 MB]" });
  };

  private write(event: JsonObject): void {
    this.file.append(Buffer.from(`${asciiJson({ ...event, ts: timestamp() })}\n`));
  }

  [Symbol.dispose](): void {
    this.file.close();
  }
}
