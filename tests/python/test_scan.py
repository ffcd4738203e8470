import json
import os
import shutil
import signal
import subprocess
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import distributed
import numpy as np
import pytest
import scenes

import rpca

RATE, SECONDS = 10, 400
LINES = "gate: 0.5,0 0.5,1"
# The cuts are at 100, 200 and 300 s. Each walk is a row, and the times at which it is at each x.
WALKS: list[tuple[int, dict[float, int]]] = [
    (50, {30: -20, 36: 160}),
    (20, {96: -20, 106: 160}),  # over a cut, and over the line just after it
    (80, {99.5: 160, 104: -20}),  # first seen just before a cut
    (50, {180: -20, 183: 40, 215: 40, 220: 160}),  # at rest over a cut
    (20, {294: -20, 299.5: 160}),  # with the next, one event whose pause holds a cut
    (80, {300.5: -20, 305: 160}),
    (50, {396: -20, 404: 160}),  # still there at the end
]


def encode(path: Path, *arguments: object, frames: bytes = b"") -> Path:
    line = ["ffmpeg", "-v", "error", *map(str, arguments), str(path)]
    subprocess.run(line, input=frames, check=True)
    return path


@pytest.fixture(scope="module")
def video(tmp_path_factory: pytest.TempPathFactory) -> Path:
    def frame(index: int) -> bytes:
        places = [(np.interp(index / RATE, list(xs), list(xs.values())), y) for y, xs in WALKS]
        squares = [scenes.square(int(x), y) for x, y in places if -20 < x < 160]
        return scenes.frame(index, *squares).tobytes()

    return encode(
        tmp_path_factory.mktemp("archive") / "yard.mp4",
        *f"-f rawvideo -pix_fmt bgr24 -s 160x120 -r {RATE} -i - -pix_fmt yuv420p -g 37".split(),
        *"-c:v libx264 -preset ultrafast -movflags faststart".split(),
        frames=b"".join(map(frame, range(RATE * SECONDS))),
    )


@pytest.fixture(scope="module")
def uncut(video: Path) -> rpca.Recording:
    return rpca.scan(video, cache=video.parent / "cache", lines=LINES)[0]


@pytest.fixture(scope="module")
def client() -> Iterator[Any]:
    connect: Any = distributed.Client
    with connect(n_workers=2, threads_per_worker=1, dashboard_address=None) as client:
        yield client


def assert_same_events(found: list[dict[str, Any]], expected: list[dict[str, Any]]) -> None:
    def outline(events: list[dict[str, Any]]) -> list[object]:
        return [(e["event"], e.get("id"), e.get("ids"), e.get("direction")) for e in events]

    assert outline(found) == outline(expected)
    for key in "time", "duration":
        times = [event.get(key, 0) for event in expected]
        assert [event.get(key, 0) for event in found] == pytest.approx(times, abs=0.5)


def ranges_left(paths: Any, **arguments: Any) -> int:
    counts: list[int] = []
    rpca.scan(paths, progress=lambda done, total: counts.append(total - done), **arguments)
    return counts[0]


def test_events_are_those_of_one_watch(
    video: Path, command: Callable[..., str], tmp_path: Path
) -> None:
    watched = [json.loads(line) for line in command("watch", video, "--lines", LINES).splitlines()]
    kinds = [event["event"] for event in watched]
    assert (kinds.count("object-end"), kinds.count("object-stopped")) == (len(WALKS), 1)

    for span in 600, 100, 37:
        (recording,) = rpca.scan([video], cache=tmp_path, span=span, lines=LINES)
        assert (recording.path, recording.error) == (video, None)
        assert_same_events(recording.events, watched)
    for event, line in zip(recording.events, watched, strict=True):
        assert event.keys() <= line.keys()


def test_a_quick_scan_finds_the_same_and_is_kept_apart(
    video: Path, uncut: rpca.Recording, tmp_path: Path
) -> None:
    (recording,) = rpca.scan(video, cache=tmp_path, span=100, quick=True, lines=LINES)
    assert_same_events(recording.events, uncut.events)
    assert ranges_left(video, cache=tmp_path, span=100, quick=True) == 0
    assert ranges_left(video, cache=tmp_path, span=100) == 4


def test_tracks_go_on_across_cuts(video: Path, uncut: rpca.Recording, tmp_path: Path) -> None:
    tracks = rpca.scan(video, cache=tmp_path, span=100)[0].tracks
    assert set(tracks["id"]) == set(range(1, len(WALKS) + 1))
    for number, (y, xs) in enumerate(WALKS, 1):
        track = tracks[tracks["id"] == number]
        assert len(track) == pytest.approx(np.sum(uncut.tracks["id"] == number), abs=2)
        np.testing.assert_allclose(np.diff(track["time"]), 1 / RATE, atol=1e-5)
        np.testing.assert_allclose(np.diff(track["age"]), 1 / RATE, atol=1e-5)
        true_x = np.interp(track["time"], list(xs), list(xs.values()))
        np.testing.assert_allclose(track["x"], true_x.clip(0), atol=4)
        np.testing.assert_allclose(track["y"], y, atol=4)


def test_a_second_run_does_only_the_rest(video: Path, tmp_path: Path) -> None:
    copy = Path(shutil.copy(video, tmp_path))
    how: Any = {"cache": tmp_path / "cache", "span": 100, "overlap": 10}

    def give_up(done: int, total: int) -> None:
        if done == 1:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        rpca.scan(copy, progress=give_up, **how)
    assert ranges_left(copy, **how) == 3
    assert ranges_left(copy, quiet_time=9, lines=LINES, threads=2, **how) == 0

    kept = next(how["cache"].glob("*/*"))
    kept.write_bytes(kept.read_bytes()[:-9])
    assert ranges_left(copy, **how) == 1
    assert ranges_left(copy, sensitivity=0.6, **how) == 4
    os.utime(copy, (1, 1))
    assert ranges_left(copy, **how) == 4


def test_a_cluster_that_loses_a_worker_finds_the_same(
    video: Path, uncut: rpca.Recording, client: Any, tmp_path: Path
) -> None:
    workers = set(client.run(os.getpid).values())
    victim = min(workers)

    def kill_one(done: int, total: int) -> None:
        if done == 1:
            assert any(client.processing().values())
            os.kill(victim, signal.SIGKILL)

    (found,) = rpca.scan(video, client, cache=tmp_path, span=37, progress=kill_one, lines=LINES)
    assert found.error is None
    assert_same_events(found.events, uncut.events)
    client.wait_for_workers(2)
    assert os.getpid() not in workers
    assert victim not in client.run(os.getpid).values()
    assert ranges_left(video, cache=tmp_path, span=37) == 0


def test_bad_files_are_named_and_cost_nothing_else(video: Path, tmp_path: Path) -> None:
    archive = tmp_path / "archive"
    (archive / "day 2").mkdir(parents=True)
    (archive / "a.mp4").write_bytes(video.read_bytes()[: video.stat().st_size * 6 // 10])
    (archive / "b.mp4").write_text("no video")
    (archive / "notes.txt").write_text("no video either")
    odd = encode(
        archive / "day 2" / os.fsdecode(b"caf\xe9 %d*.TS"), "-i", video, "-t", 50, "-c", "copy"
    )

    with pytest.warns(RuntimeWarning) as warned:
        cut, junk, whole = rpca.scan(archive, cache=tmp_path / "cache", span=100)
    assert [str(warning.message) for warning in warned] == [cut.error, junk.error]
    assert "a.mp4' is not whole" in str(cut.error)
    assert set(cut.tracks["id"]) == {1, 2, 3, 4}
    assert "b.mp4" in str(junk.error)
    assert (junk.events, len(junk.tracks)) == ([], 0)
    assert (whole.path, whole.error, set(whole.tracks["id"])) == (odd, None, {1})
    with pytest.warns(RuntimeWarning):
        assert (
            ranges_left([archive / "*.mp4", odd, archive], cache=tmp_path / "cache", span=100) == 2
        )


def test_a_long_pause_in_a_recording_is_no_damage(video: Path, tmp_path: Path) -> None:
    keep = "select='lt(t,50)+gt(t,380)'"
    paused = encode(tmp_path / "paused.mkv", "-i", video, "-vf", keep, "-fps_mode", "passthrough")
    (recording,) = rpca.scan(paused, cache=tmp_path, span=100)
    starts = [event["time"] for event in recording.events if event["event"] == "motion-start"]
    assert recording.error is None
    assert starts == pytest.approx([30, 396], abs=0.5)


def test_a_file_that_cannot_seek_is_not_cut(video: Path, tmp_path: Path) -> None:
    stream = encode(tmp_path / "stream.h264", "-i", video, "-t", 50, "-c", "copy")
    assert ranges_left(stream, cache=tmp_path, span=10) == 1


@pytest.mark.parametrize(
    ("path", "arguments", "error", "message"),
    [
        ("missing.mp4", {}, FileNotFoundError, "missing.mp4"),
        ("rtsp://me:secret@127.0.0.1/", {}, ValueError, "^scan reads files, not addresses$"),
        (None, {"zones_picture": "missing.png"}, FileNotFoundError, "missing.png"),
        (None, {"span": 0}, ValueError, "span is 0"),
        (None, {"save_model": "model"}, TypeError, "save_model"),
        (None, {"lines": "gate"}, ValueError, "gate"),
    ],
)
def test_a_slip_is_refused_before_any_work(
    path: Any, arguments: Any, error: type[Exception], message: str, video: Path, tmp_path: Path
) -> None:
    with pytest.raises(error, match=message):
        rpca.scan([video, path or video], cache=tmp_path, **arguments)
    assert not list(tmp_path.iterdir())


def test_ctrl_c_stops_the_local_cores(video: Path, tmp_path: Path) -> None:
    # Solving on every pixel, all the time, would take far longer than run_python() waits.
    program = """
        import signal, sys, threading
        import rpca

        signal.signal(signal.SIGALRM, signal.default_int_handler)
        try:
            rpca.scan(
                sys.argv[1], cache=sys.argv[2], sketch_pixels=0, history=0.5,
                progress=lambda *_: signal.setitimer(signal.ITIMER_REAL, 0.3),
            )
        except KeyboardInterrupt:
            print(threading.active_count())
    """
    assert scenes.run_python(program, video, tmp_path) == "1\n"
    assert not list(tmp_path.iterdir())
