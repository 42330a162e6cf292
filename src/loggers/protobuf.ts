// Decoders for the few fields of other tools' messages that we read.

import protobuf from "protobufjs";

export type Int64 = { toNumber(): number; toString(): string };

/** Gives undefined for bytes that are no such message. A field that is absent is undefined, null or its zero. */
export function decoderOf<Message>(schema: string, name: string): (bytes: Uint8Array) => Message | undefined {
  const type = protobuf.parse(`syntax = "proto3"; ${schema}`).root.lookupType(name);
  return (bytes) => {
    try {
      return type.decode(bytes) as Message;
    } catch {
      return undefined;
    }
  };
}
