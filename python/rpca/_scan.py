import contextlib
import dataclasses
import functools
import glob
import os
import warnings
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor, as_completed
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rpca import _native, _options, _range_store, _ranges
from rpca._range_store import KeptRange

PathName = str | os.PathLike[str]

_KEYWORDS = _options.all_but("lookahead", "save_model", "save_interval")
# These turn tracks into events, which is done after the ranges are joined.
_EVENT_KEYWORDS = ("min_duration", "quiet_time", "regions", "lines")


@dataclasses.dataclass(eq=False)
class Recording:
    """What `scan` found in one file. Times are seconds from its first frame."""

    path: Path
    events: list[dict[str, Any]] = dataclasses.field(repr=False)
    """In the order and with the keys of the JSON lines of `rpca watch`."""
    error: str | None
    """Why not all of the file could be read. The events and tracks are those of the rest."""
    _ranges: list[KeptRange] = dataclasses.field(repr=False)

    @functools.cached_property
    def tracks(self) -> NDArray[np.void]:
        """Every object in every frame, as a structured array that `pandas.DataFrame` takes.

        Its columns are `time` and the keys of an event's boxes. It is read from the cache when it
        is first asked for.
        """
        columns = {"time": 0.0} | _native.blank_track()
        row = [(name, "i8" if isinstance(value, int) else "f8") for name, value in columns.items()]
        joiner, rows = _native.TrackJoiner(), bytearray()
        for kept in self._ranges:
            if kept.has_data:
                rows += joiner.add(kept.read())
        return np.frombuffer(rows, row)


def scan(
    paths: PathName | Iterable[PathName],
    client: Any = None,
    *,
    cache: PathName | None = None,
    span: float = 600,
    overlap: float | None = None,
    quick: bool = False,
    progress: Callable[[int, int], object] | None = None,
    **options: object,
) -> list[Recording]:
    """Finds the events and tracks of many or long videos, and gives a `Recording` for each.

    `paths` are files, patterns, or folders to search for videos. They are read by the workers of
    `client`, a `dask.distributed.Client`; without one, by all local cores.

    A file is cut into ranges of at most `span` seconds. Each learns from the `overlap` seconds
    before it, by default `history` + `hold`, and what crosses a cut is joined. Finished ranges are
    kept in the folder `cache`, by default ~/.cache/gst-rpca/scan, so a second run does only the
    rest. `progress(done, total)` is called with the ranges that were kept, and after each other.

    With `quick`, only key frames are decoded where nothing happens, as by `rpca watch --quick`.
    What comes and goes between two of them is missed.

    A missing file raises before any work. A damaged one gives a warning and a `Recording.error`.
    `threads` is for each range, and is 1 unless local cores would be idle.
    """
    settings = _options.make_settings(options, _KEYWORDS)
    values: dict[str, Any] = _options.values_of(settings, _KEYWORDS)
    if overlap is None:
        overlap = values["history"] + values["hold"]
    if not (span >= 1 and overlap >= 1):
        raise ValueError(f"span is {span} and overlap is {overlap}, but both must be 1 or more")
    threads = values.pop("threads") if options.get("threads") is not None else None
    engine = {k: v for k, v in values.items() if k not in (*_EVENT_KEYWORDS, "threads")}
    engine |= {k: os.path.abspath(engine[k]) for k in _ranges.PATH_KEYWORDS if engine[k]}
    files = _list_files(paths)
    folder = Path(cache).expanduser().absolute() if cache else _range_store.default_folder()
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)

    with _local_workers() if client is None else _dask_workers(client) as workers:
        probe = functools.partial(_ranges.probe, options=engine)
        facts = dict(zip(files, workers.executor.map(probe, files), strict=True))
        plans = {
            file: [
                (job, KeptRange(folder, job, known))
                for job in _ranges.plan(file, known, engine, float(span), float(overlap), quick)
            ]
            for file, known in facts.items()
            if not known.error
        }
        _finish([work for plan in plans.values() for work in plan], workers, threads, progress)

    recordings = [
        _join(file, facts[file].error, [kept for _, kept in plans.get(file, [])], settings)
        for file in files
    ]
    for recording in recordings:
        if recording.error:
            warnings.warn(recording.error, RuntimeWarning, stacklevel=2)
    return recordings


_options.document(scan, _KEYWORDS)


def _list_files(paths: PathName | Iterable[PathName]) -> list[str]:
    """Absolute, because workers have other working folders."""
    files: list[str] = []
    for path in [paths] if isinstance(paths, str | bytes | os.PathLike) else paths:
        name = os.fsdecode(path)
        if "://" in name:
            raise ValueError("scan reads files, not addresses")  # which may hold a password
        matches = [] if os.path.lexists(name) else sorted(glob.glob(name, recursive=True))
        for match in matches or [name]:
            found = os.path.abspath(match)
            videos = _videos_under(found) if os.path.isdir(found) else []
            files += videos or [found]
    return list(dict.fromkeys(files))


def _videos_under(folder: str) -> list[str]:
    def refuse(error: OSError) -> None:
        raise error

    videos = []
    for parent, folders, names in os.walk(folder, onerror=refuse):
        folders[:] = [name for name in folders if not name.startswith(".")]
        videos += [
            os.path.join(parent, name)
            for name in names
            if not name.startswith(".") and _native.is_video_name(os.fsencode(name))
        ]
    return sorted(videos)


class _Workers(NamedTuple):
    executor: Executor
    local_cores: int = 0
    stop: _native.StopFlag | None = None
    crashes: tuple[type[Exception], ...] = ()


@contextlib.contextmanager
def _local_workers() -> Iterator[_Workers]:
    """Threads will do, since a range holds the GIL only at its start and its end."""
    cores, stop = len(os.sched_getaffinity(0)), _native.StopFlag()
    executor = ThreadPoolExecutor(cores)
    try:
        yield _Workers(executor, cores, stop)
    finally:
        stop.set()
        executor.shutdown(cancel_futures=True)


@contextlib.contextmanager
def _dask_workers(client: Any) -> Iterator[_Workers]:
    from distributed import KilledWorker

    executor = client.get_executor(pure=False)
    try:
        yield _Workers(executor, crashes=(KilledWorker,))
    finally:
        executor.shutdown(wait=False)


def _finish(
    work: list[tuple[_ranges.Job, KeptRange]],
    workers: _Workers,
    threads: int | None,
    progress: Callable[[int, int], object] | None,
) -> None:
    """Scans the ranges that are not kept yet, and keeps each as it ends."""
    left = [(job, kept) for job, kept in work if not kept.is_finished()]
    if threads is None:
        threads = max(workers.local_cores // max(len(left), 1), 1)
    running: dict[Future[_ranges.Outcome], tuple[_ranges.Job, KeptRange]] = {
        workers.executor.submit(_ranges.scan_range, job, threads, workers.stop): (job, kept)
        for job, kept in left
    }
    if progress:
        progress(len(work) - len(running), len(work))
    for future in as_completed(running):
        job, kept = running.pop(future)
        try:
            kept.keep(future.result())
        except workers.crashes:
            where = f"'{job.path}' from {job.start:g} s"
            kept.keep(_ranges.Outcome(b"", f"every worker that tried to scan {where} died"))
        if progress:
            progress(len(work) - len(running), len(work))


def _join(file: str, error: str, ranges: list[KeptRange], settings: _native.Settings) -> Recording:
    joiner, events = _native.EventJoiner(settings), []
    for kept in ranges:
        error = error or kept.error
        if kept.has_data:
            joiner.add(kept.read())
        else:
            events += joiner.finish()
    return Recording(Path(file), events + joiner.finish(), error or None, ranges)
