import math
import os
import threading
import warnings
import weakref
from collections.abc import Iterable
from typing import Any, NamedTuple, overload

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from rpca import _frames, _mog2, _native, _options

_KEYWORDS = _options.all_but("lookahead")


class Split(NamedTuple):
    """One frame in parts. The pictures other than the mask have the frame's shape and type."""

    mask: NDArray[np.uint8]
    """255 on objects, and 0 elsewhere."""
    background: NDArray[Any]
    foreground: NDArray[Any]
    """The frame on objects, and black elsewhere."""
    residual: NDArray[Any]
    """The frame less the background, around the middle of the type's range."""
    objects: list[dict[str, Any]]
    events: list[dict[str, Any]]


class BackgroundSubtractor(_mog2.Mog2Methods):
    """Splits the frames of one camera into background and foreground.

    It takes the place of `cv2.createBackgroundSubtractorMOG2()`, and MOG2's arguments may stay:

        subtractor = rpca.BackgroundSubtractor()
        mask = subtractor.apply(frame)

    Times in the options are seconds, which are counted at `frame_rate` unless frames come with a
    `time`. Only among MOG2's arguments is `history` a number of frames: when it is given by
    position, or together with `varThreshold` or `detectShadows`.

    Calls release the GIL, so a thread for each camera uses all cores.
    """

    def __init__(
        self,
        history_frames: int | None = None,
        /,
        varThreshold: float | None = None,
        detectShadows: bool | None = None,
        *,
        frame_rate: float = _native.USUAL_FRAME_RATE,
        **options: Any,
    ) -> None:
        super().__init__()
        if history_frames is None and (varThreshold is not None or detectShadows is not None):
            history_frames = options.pop("history", None)
        translated: dict[str, object] = {}
        if history_frames is not None:
            translated["history"] = _mog2.to_history(history_frames, frame_rate)
        if varThreshold is not None:
            translated["sensitivity"] = _mog2.to_sensitivity(varThreshold)
        if detectShadows is not None:
            translated["shadows"] = not detectShadows
        for keyword in translated.keys() & options.keys():
            raise TypeError(f"{keyword} is given twice: by its name, and by MOG2's")

        self.frame_rate = frame_rate
        settings = _options.make_settings(translated | options, _KEYWORDS)
        self._native = _native.Subtractor(settings, frame_rate)
        self._lock = threading.Lock()
        with _registry_lock:
            _registry.add(self)

    @overload
    def apply(self, image: None, fgmask: object = ..., learningRate: float = ...) -> None: ...

    @overload
    def apply(
        self,
        image: ArrayLike,
        fgmask: object = ...,
        learningRate: float = ...,
        *,
        time: float | None = ...,
    ) -> NDArray[np.uint8]: ...

    def apply(
        self,
        image: ArrayLike | None,
        fgmask: object = None,
        learningRate: float | None = -1,
        *,
        time: float | None = None,
    ) -> NDArray[np.uint8] | None:
        """Learns from a frame, and returns its mask: 255 on objects, and 0 elsewhere.

        `image` is grey or BGR, of uint8 or uint16, or BGRA of uint8, with any strides. A new shape
        or type starts a new model. None, which a video gives at its end, returns None.

        `fgmask` receives the mask if it is uint8 of the frame's size, in C order. A `learningRate`
        of 0 learns nothing from this frame, and 1 starts afresh from it; any other leaves the pace
        to `history` and `hold`. `time` is the frame's, in seconds.
        """
        if image is None:
            return None
        frame = _frames.as_frame(image)
        mask = _given_or_new(fgmask, frame.shape[:2], np.uint8)
        if mask is fgmask and np.may_share_memory(mask, frame):
            frame = frame.copy()
        rate = -1 if learningRate is None else learningRate
        with self._lock:
            warning = self._native.split(frame, mask, None, None, None, rate, _or_nan(time))
        _warn(warning)
        return mask

    def split(
        self, image: ArrayLike, learningRate: float = -1, *, time: float | None = None
    ) -> Split:
        """As `apply`, but gives the background, the foreground, the residual, and all else too."""
        frame = _frames.as_frame(image)
        mask = np.empty(frame.shape[:2], np.uint8)
        background, foreground, residual = (np.empty(frame.shape, frame.dtype) for _ in range(3))
        with self._lock:
            warning = self._native.split(
                frame, mask, background, foreground, residual, learningRate, _or_nan(time)
            )
            objects, events = self._native.objects(), self._native.events()
        _warn(warning)
        return Split(mask, background, foreground, residual, objects, events)

    def preview(self, frames: Iterable[ArrayLike]) -> None:
        """Learns the scene before the first frame, so that what is in that one leaves no ghost.

        Give it the first `history` seconds of the video, or one picture of the empty scene in a
        list. Then `apply` starts from the video's first frame.
        """
        for frame in _frames.as_clip(frames):
            with self._lock:
                self._native.preview(frame)

    def getBackgroundImage(self, backgroundImage: object = None) -> NDArray[Any] | None:
        """The background of the last frame, of its type; or None before the first.

        `backgroundImage` receives it, if it has that shape and type, in C order.
        """
        with self._lock:
            layout = self._native.layout()
            if layout is None:
                return None
            shape = layout[:2] if layout[2] == 1 else layout[:3]
            background = _given_or_new(backgroundImage, shape, np.dtype(f"u{layout[3]}"))
            self._native.draw_background(background)
        return background

    @property
    def objects(self) -> list[dict[str, Any]]:
        """What is followed in the last frame: each with its `id`, box, centroid and velocity."""
        with self._lock:
            return self._native.objects()

    @property
    def events(self) -> list[dict[str, Any]]:
        """What the last frame raised, with the keys of the JSON lines of `rpca watch`."""
        with self._lock:
            return self._native.events()

    def finish(self) -> list[dict[str, Any]]:
        """Ends the video: returns the ends of the events that are open, and writes `save_model`."""
        with self._lock:
            self._native.finish()
            return self._native.events()

    def clear(self) -> None:
        """Forgets the scene. `events` then has the ends of those that were open."""
        with self._lock:
            self._native.reset()

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes what was learned. The file holds the old model or the new, whatever happens."""
        with self._lock:
            self._native.save(os.fsencode(path))

    @classmethod
    def load(cls, path: str | os.PathLike[str], **options: Any) -> "BackgroundSubtractor":
        """A subtractor that starts from a saved model, with no warm-up.

        The model is read with the first frame, which must be of its size and type.
        """
        return cls(load_model=path, **options)

    @property
    def options(self) -> dict[str, Any]:
        """The value of every option."""
        with self._lock:
            return _options.values_of(self._native.settings(), _KEYWORDS)

    def adjust(self, **options: object) -> None:
        """Changes options between frames.

        Those that a running stream takes, such as `sensitivity` or `zones`, keep the model. A new
        value of any other starts afresh, as a new subtractor would.
        """
        before = self.options
        settings = _options.make_settings(before | options, _KEYWORDS)
        after = _options.values_of(settings, _KEYWORDS)
        with self._lock:
            if all(_options.OPTIONS[k].adjustable or after[k] == before[k] for k in options):
                self._native.adjust(settings)
            else:
                self._native = _native.Subtractor(settings, self.frame_rate)


_options.document(BackgroundSubtractor, _KEYWORDS)


def _given_or_new(given: object, shape: tuple[int, ...], dtype: DTypeLike) -> NDArray[Any]:
    """As in OpenCV, an output that does not fit is left alone."""
    if (
        isinstance(given, np.ndarray)
        and given.shape == shape
        and given.dtype == dtype
        and given.flags.writeable
        and _frames.has_plain_rows(given)
    ):
        return given
    return np.empty(shape, dtype)


def _or_nan(time: float | None) -> float:
    return math.nan if time is None else time


def _warn(warning: str) -> None:
    if warning:
        warnings.warn(warning, RuntimeWarning, stacklevel=3)


# A child of fork() has none of its parent's threads. So that it never waits for them, a fork waits
# until every subtractor is between frames and has no update under way.
_registry: "weakref.WeakSet[BackgroundSubtractor]" = weakref.WeakSet()
_registry_lock = threading.Lock()
_held: list[BackgroundSubtractor] = []


def _hold_all() -> None:
    _registry_lock.acquire()
    for subtractor in list(_registry):
        subtractor._lock.acquire()
        _held.append(subtractor)
        subtractor._native.settle()


def _release_all() -> None:
    while _held:
        _held.pop()._lock.release()
    _registry_lock.release()


os.register_at_fork(before=_hold_all, after_in_parent=_release_all, after_in_child=_release_all)
