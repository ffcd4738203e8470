#!/usr/bin/python3
"""Draws the path of each animal on the empty arena, and prints how far it went.

    samples/animal_paths.py paths.png [VIDEO]

Without a video, it films simulated beetles. Needs the package rpca, OpenCV and Matplotlib.
"""

import sys
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from typing import Any

import cv2
import matplotlib.pyplot as plt
import numpy as np
import simulate

import rpca


def frames() -> Iterator[Any]:
    if len(sys.argv) == 2:
        yield from simulate.arena()
        return
    video = cv2.VideoCapture(sys.argv[2])
    while (frame := video.read()[1]) is not None:
        yield frame


if len(sys.argv) not in (2, 3):
    sys.exit(__doc__)

# A dark animal on a plain floor looks like a shadow, and one that rests must not fade away.
subtractor = rpca.BackgroundSubtractor(shadows=True, hold=3600)
subtractor.preview(islice(frames(), 500))
paths = defaultdict(list)
for frame in frames():
    subtractor.apply(frame)
    for animal in subtractor.objects:
        paths[animal["id"]].append((animal["centroid-x"], animal["centroid-y"]))

arena = subtractor.getBackgroundImage()
if arena is None:
    sys.exit(f"cannot read {sys.argv[2]}")
plt.imshow(arena if arena.ndim == 2 else arena[..., ::-1], cmap="gray", vmin=0, vmax=255)
for number, path in paths.items():
    (line,) = plt.plot(*np.transpose(path))
    plt.annotate(
        number, path[-1], color="white", bbox={"boxstyle": "circle", "fc": line.get_color()}
    )
    length = np.linalg.norm(np.diff(path, axis=0), axis=1).sum()
    print(f"animal {number}: {length:.0f} pixels in {len(path)} frames")
plt.savefig(sys.argv[1], bbox_inches="tight")
