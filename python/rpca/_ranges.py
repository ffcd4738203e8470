"""What the workers of a scan do. They alone touch the videos."""

import math
import os
import zlib
from typing import NamedTuple

from rpca import _native, _options

PATH_KEYWORDS = ("zones_picture", "empty_scene", "load_model")


class Facts(NamedTuple):
    duration: float = math.nan
    seekable: bool = False
    stamps: tuple[tuple[int, int], ...] = ()
    """The size and the time of each file that the results depend on."""
    error: str = ""


class Job(NamedTuple):
    path: str
    learn_from: float
    start: float
    end: float
    quick: bool
    options: dict[str, object]


class Outcome(NamedTuple):
    data: bytes
    """Empty if the range could not be read at all."""
    error: str


def probe(path: str, options: dict[str, object]) -> Facts:
    """Raises if a file is missing, which is more likely a slip than a flaw of the archive."""
    os.stat(path)
    pictures = [str(options[keyword]) for keyword in PATH_KEYWORDS if options[keyword]]
    stats = [os.stat(picture) for picture in pictures]
    try:
        duration, seekable, files = _native.probe(os.fsencode(path))
        stats += [os.stat(file) for file in files]
    except (OSError, ValueError) as error:
        return Facts(error=str(error))
    return Facts(duration, seekable, tuple((stat.st_size, stat.st_mtime_ns) for stat in stats))


def plan(
    path: str, facts: Facts, options: dict[str, object], span: float, overlap: float, quick: bool
) -> list[Job]:
    """Equal ranges of at most `span`. The duration is an estimate, so the last has no end."""
    # A frozen model is the one from the start of the file, which a later range cannot learn.
    can_cut = facts.seekable and facts.duration > span and not options["freeze"]
    count = math.ceil(facts.duration / span) if can_cut else 1
    starts = [0.0] + [round(facts.duration * index / count, 3) for index in range(1, count)]
    later = options | {"empty_scene": "", "load_model": ""}
    return [
        Job(
            path, max(start - overlap, 0), start, end, quick, options if start <= overlap else later
        )
        for start, end in zip(starts, [*starts[1:], math.inf], strict=True)
    ]


def scan_range(job: Job, threads: object, stop: _native.StopFlag | None = None) -> Outcome:
    settings = _options.make_settings(job.options | {"threads": threads}, _options.OPTIONS)
    try:
        packed, damage = _native.scan_range(
            os.fsencode(job.path),
            job.learn_from,
            job.start,
            job.end,
            job.quick,
            settings,
            stop or _native.StopFlag(),
        )
    except (OSError, ValueError) as error:
        return Outcome(b"", str(error))
    return Outcome(zlib.compress(packed, 1), damage)
