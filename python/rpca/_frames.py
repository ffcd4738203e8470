"""Arrays as the engine reads and writes them."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from rpca import _native

_TAKEN = (
    "a frame must be uint8 or uint16 of shape (height, width) or (height, width, 3) for BGR, "
    "or uint8 of shape (height, width, 4)"
)


def has_plain_rows(picture: NDArray[Any]) -> bool:
    """Whether each row is one run of bytes, and lies after the one above it."""
    row = picture[0]
    return bool(
        row.flags.c_contiguous and picture.flags.aligned and picture.strides[0] >= row.nbytes
    )


def as_frame(given: ArrayLike) -> NDArray[Any]:
    """`given` itself if the engine can read it where it lies, as it can a crop; or else a copy."""
    frame = np.asarray(given)
    if (
        frame.dtype.kind != "u"
        or frame.ndim not in (2, 3)
        or frame.size == 0
        or not _native.takes_frames(frame.shape[2] if frame.ndim == 3 else 1, 8 * frame.itemsize)
    ):
        what = (
            f"{frame.dtype} of shape {frame.shape}" if frame.ndim else f"a {type(given).__name__}"
        )
        raise ValueError(f"{_TAKEN}; this is {what}")
    if frame.dtype.isnative and has_plain_rows(frame):
        return frame
    copy = np.empty(frame.shape, frame.dtype.newbyteorder("="))
    if frame.ndim == 2:
        copy[...] = frame
    else:
        # NumPy copies a few long rows several times as fast as many short ones.
        for channel in range(frame.shape[2]):
            copy[..., channel] = frame[..., channel]
    return copy


def as_clip(frames: Iterable[ArrayLike]) -> Iterator[NDArray[Any]]:
    """The frames one by one, which must all be like the first."""
    # The rows of one BGR picture would pass for grey frames that are three pixels wide.
    if isinstance(frames, np.ndarray) and (
        frames.ndim == 2 or frames.ndim == 3 and frames.shape[2] <= 4
    ):
        raise ValueError(f"an array of shape {frames.shape} is one frame; put it in a list")
    if isinstance(frames, str):
        raise ValueError("frames must be arrays, not the name of a file")
    first = None
    for index, given in enumerate(frames):
        frame = as_frame(given)
        kind = f"{frame.dtype} of shape {frame.shape}"
        first = first or kind
        if kind != first:
            raise ValueError(f"frame {index} is {kind}, but the first is {first}")
        yield frame
