from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from rpca import _frames, _native, _options

_KEYWORDS = ("method", "window", "sketch_pixels", "threads")


def plate(frames: Iterable[ArrayLike], **options: object) -> NDArray[Any]:
    """Makes one picture of the empty scene from a clip or a handful of photos.

    `frames` is a list, a generator, or an array whose first axis counts them. They come in order,
    and are all of one shape and type that `BackgroundSubtractor.apply` takes. The result is like
    them. However many there are, only about `window` are held in memory.
    """
    settings = _options.make_settings(options, _KEYWORDS)
    maker = None
    for index, frame in enumerate(_frames.as_clip(frames)):
        maker = maker or _native.PlateMaker(frame, settings)
        maker.add(frame, index / _native.USUAL_FRAME_RATE)
    if maker is None:
        raise ValueError("there is no frame to make a plate from")
    picture = np.empty(frame.shape, frame.dtype)
    maker.finish(picture)
    return picture


_options.document(plate, _KEYWORDS)
