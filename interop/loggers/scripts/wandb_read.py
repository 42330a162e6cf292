"""Prints a .wandb file's history as W&B's own messages decode it: {name: [[step, value]]}. Its client has no reader."""

import json
import struct
import sys
from collections import defaultdict

from wandb.proto.wandb_internal_pb2 import Record

BLOCK, HEAD = 32768, 7
with open(sys.argv[1], "rb") as file:
    data = file.read()
at, pieces, found = HEAD, b"", defaultdict(list)
while at + HEAD <= len(data):
    _, length, kind = struct.unpack_from("<IHB", data, at)
    pieces += data[at + HEAD : at + HEAD + length]
    at += HEAD + length
    if -at % BLOCK < HEAD:
        at += -at % BLOCK
    if kind in (1, 4):
        items, pieces = Record.FromString(pieces).history.item, b""
        row = {item.key or ".".join(item.nested_key): json.loads(item.value_json) for item in items}
        for name, value in row.items():
            found[name].append([row["_step"], repr(value)])
print(json.dumps(found))
