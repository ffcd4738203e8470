"""Times the Python package. run.sh builds what this needs, and starts it."""

import argparse
import functools
import itertools
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import cv2
import distributed
import numpy as np
from numpy.typing import NDArray

import rpca

ROOT = Path(__file__).parents[3]
BUILD = Path(rpca.__file__).parents[2]
FRAMES, ROUNDS = 200, 3
# The start lasts for the default `history`.
PHASES = {"start": 500, "steady": 400}


def read_frames(video: Path, size: tuple[int, int]) -> list[NDArray[np.uint8]]:
    capture = cv2.VideoCapture(str(video))
    frames: list[NDArray[np.uint8]] = []
    while len(frames) < FRAMES and (frame := capture.read()[1]) is not None:
        frames.append(cv2.resize(frame, size, interpolation=cv2.INTER_CUBIC))
    return frames


def timed(work: Callable[[], object]) -> NDArray[np.float64]:
    """Wall time and CPU time."""
    wall, cpu = time.perf_counter(), time.process_time()
    work()
    return np.array([time.perf_counter() - wall, time.process_time() - cpu])


def time_apply(subtractor: Any, frames: list[NDArray[np.uint8]]) -> list[NDArray[np.float64]]:
    to_and_fro = itertools.cycle(frames + frames[-2:0:-1])

    def apply(count: int) -> None:
        for frame in itertools.islice(to_and_fro, count):
            subtractor.apply(frame)

    return [timed(functools.partial(apply, count)) / count for count in PHASES.values()]


def bench_apply(video: Path, folder: Path) -> None:
    frames = read_frames(video, (1920, 1080))
    with open(folder / "frames.raw", "wb") as file:
        file.writelines(frame.data for frame in frames)
    timer = [BUILD / "tests/benchmarks/python/apply-timer", file.name, 1920, 1080]
    print("1080p BGR, in ms a frame")
    print("threads  phase   clock   MOG2 Python    C++  MOG2/Python  Python/C++")
    for threads in 1, cv2.getNumberOfCPUs():
        cv2.setNumThreads(threads)
        mog2 = np.array(time_apply(cv2.createBackgroundSubtractorMOG2(), frames))
        python_runs, cpp_runs = [], []
        for _ in range(ROUNDS):
            python_runs.append(time_apply(rpca.BackgroundSubtractor(threads=threads), frames))
            printed = subprocess.check_output([*map(str, [*timer, threads, *PHASES.values()])])
            cpp_runs.append(np.loadtxt(printed.splitlines()))
        python, cpp = np.median(python_runs, axis=0), np.median(cpp_runs, axis=0)
        for at in np.ndindex(mog2.shape):
            phase, clock = list(PHASES)[at[0]], ["wall", "CPU"][at[1]]
            times = " ".join(f"{1000 * seconds[at]:6.2f}" for seconds in (mog2, python, cpp))
            ratios = f"{mog2[at] / python[at]:12.1f} {python[at] / cpp[at]:11.2f}"
            print(f"{threads:7}  {phase:7} {clock:5} {times} {ratios}")


def bench_decompose(video: Path, folder: Path) -> None:
    grey = [cv2.cvtColor(frame, cv2.COLOR_BGR2GRAY) for frame in read_frames(video, (320, 240))]
    clip = np.array(grey[::2])
    columns = np.ascontiguousarray(clip.reshape(len(clip), -1).T, np.float32)
    print("array                      method  solver s  whole call s")
    for array, axis in (columns, -1), (clip, 0):
        for method in None, "rpca", "arpca":
            start = time.perf_counter()
            summary = rpca.decompose(array, method, sample_axis=axis).summary
            whole = time.perf_counter() - start
            what = f"{array.dtype} {array.shape}"
            print(f"{what:26} {method or '':6} {summary['seconds']:9.3f} {whole:13.3f}")


def bench_scan(video: Path, folder: Path) -> None:
    """On 20 minutes of the video, repeated as often as that takes, and with the default options."""
    long = folder / "long.mp4"
    repeat = [
        "ffmpeg",
        "-v",
        "error",
        "-stream_loop",
        "-1",
        "-i",
        video,
        "-t",
        1199,
        "-c",
        "copy",
        long,
    ]
    subprocess.run([*map(str, repeat)], check=True)
    connect: Any = distributed.Client
    seconds = []
    for workers in 1, 2:
        cache = folder / str(workers)
        with connect(n_workers=workers, threads_per_worker=1, dashboard_address=None) as client:
            cpu = sum(client.run(time.process_time).values())
            seconds.append(timed(functools.partial(rpca.scan, long, client, cache=cache))[0])
            cpu = sum(client.run(time.process_time).values()) - cpu
        kept = sum(file.stat().st_size for file in cache.glob("*/*")) / 1e6
        print(f"{workers} worker(s): {seconds[-1]:.1f} s, {cpu:.1f} s of CPU, {kept:.2f} MB kept")
    print(f"two are {seconds[0] / seconds[1]:.2f} times as fast as one")
    print(f"a second run: {timed(lambda: rpca.scan(long, cache=cache))[0]:.2f} s")


def main() -> None:
    benches = {"apply": bench_apply, "decompose": bench_decompose, "scan": bench_scan}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=benches)
    parser.add_argument("video", nargs="?", type=Path, default=ROOT / "samples/campus.mp4")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        benches[arguments.what](arguments.video, Path(folder))


if __name__ == "__main__":
    main()
