#!/usr/bin/python3
"""Takes the masks of a video as NumPy arrays, and prints where things move most.

    ./numpy_masks.py campus.mp4

Needs python3-gi, python3-numpy and gir1.2-gst-plugins-base-1.0.
"""

import sys
from collections.abc import Iterator

import gi
import numpy as np
import numpy.typing as npt

gi.require_versions({"Gst": "1.0", "GstVideo": "1.0"})
from gi.repository import Gst, GstVideo  # noqa: E402


def to_array(sample: Gst.Sample) -> npt.NDArray[np.uint8]:
    """A copy of a GRAY8 frame, without the padding that may end its rows."""
    info = GstVideo.VideoInfo.new_from_caps(sample.get_caps())
    buffer = sample.get_buffer()
    pixels = np.frombuffer(buffer.extract_dup(0, info.size), np.uint8)
    return pixels.reshape(info.height, info.stride[0])[:, : info.width]


def masks(file: str) -> Iterator[npt.NDArray[np.uint8]]:
    """Each frame's mask: 255 where something moves, and 0 elsewhere."""
    pipeline = Gst.parse_launch(
        "filesrc name=file ! decodebin ! videoconvert ! rpca output=mask"
        " ! appsink name=sink sync=false max-buffers=4"
    )
    pipeline.get_by_name("file").set_property("location", file)
    sink = pipeline.get_by_name("sink")
    pipeline.set_state(Gst.State.PLAYING)
    try:
        while True:
            if sample := sink.emit("try-pull-sample", Gst.SECOND // 10):
                yield to_array(sample)
            elif failure := pipeline.get_bus().pop_filtered(Gst.MessageType.ERROR):
                raise RuntimeError(failure.parse_error()[0].message)
            elif sink.get_property("eos"):
                return
    finally:
        pipeline.set_state(Gst.State.NULL)


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit("usage: numpy_masks.py VIDEO")
    Gst.init([])
    frames = 0
    activity = np.zeros((), np.int64)
    try:
        for mask in masks(sys.argv[1]):
            activity = activity + (mask > 0)
            frames += 1
    except RuntimeError as error:
        sys.exit(str(error))
    y, x = np.unravel_index(activity.argmax(), activity.shape)
    print(f"{frames} frames; the busiest pixel, {x},{y}, is foreground in {activity.max()}")


if __name__ == "__main__":
    main()
