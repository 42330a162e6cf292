"""Prints each folder's scalars as TensorBoard reads them: {folder: {tag: [[step, value, milliseconds]]}}."""

import json
import sys

from tensorboard.backend.event_processing.plugin_event_multiplexer import EventMultiplexer
from tensorboard.util.tensor_util import make_ndarray

reader = EventMultiplexer(tensor_size_guidance={"scalars": 0})
reader.AddRunsFromDirectory(sys.argv[1])
reader.Reload()
found = {
    run: {
        tag: [
            [point.step, repr(make_ndarray(point.tensor_proto).item()), int(point.wall_time * 1000)]
            for point in reader.Tensors(run, tag)
        ]
        for tag in tags
    }
    for run, tags in reader.PluginRunToTagToContent("scalars").items()
}
print(json.dumps(found))
