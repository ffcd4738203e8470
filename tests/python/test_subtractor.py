import os
import re
import tracemalloc
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import pytest
import scenes
from numpy.typing import NDArray
from scenes import EMPTY, HEIGHT, WIDTH, overlap, square

import rpca

Picture = NDArray[Any]
CLIP = scenes.crossing()
LAST = square(67)

KINDS: dict[str, Callable[[Picture], Any]] = {
    "BGR": lambda bgr: bgr,
    "BGRA": lambda bgr: cv2.cvtColor(bgr, cv2.COLOR_BGR2BGRA),
    "grey": lambda bgr: bgr[..., 1].copy(),
    "one channel": lambda bgr: bgr[..., 1:2].copy(),
    "16-bit grey": lambda bgr: bgr[..., 1].astype(np.uint16) * 257,
    "12-bit grey": lambda bgr: bgr[..., 1].astype(np.uint16) * 16,
    "16-bit BGR": lambda bgr: bgr.astype(np.uint16) * 257,
}


def masks(frames: list[Picture], **options: Any) -> Picture:
    subtractor = rpca.BackgroundSubtractor(**options)
    return np.array([subtractor.apply(frame) for frame in frames])


def trained(**options: Any) -> rpca.BackgroundSubtractor:
    subtractor = rpca.BackgroundSubtractor(**options)
    for frame in CLIP[:60]:
        subtractor.apply(frame)
    return subtractor


@pytest.mark.parametrize("kind", KINDS)
def test_every_kind_of_frame_is_split_into_its_parts(kind: str) -> None:
    subtractor = rpca.BackgroundSubtractor()
    for bgr in CLIP:
        frame = KINDS[kind](bgr)
        parts = subtractor.split(frame)
    empty = KINDS[kind](EMPTY)

    assert set(np.unique(parts.mask)) == {0, 255}
    assert overlap(parts.mask, LAST) > 0.9
    for picture in parts.background, parts.foreground, parts.residual:
        assert (picture.shape, picture.dtype) == (frame.shape, frame.dtype)
    np.testing.assert_allclose(parts.background, empty, rtol=0.08)
    np.testing.assert_array_equal(parts.foreground[parts.mask > 0], frame[parts.mask > 0])
    assert not np.atleast_3d(parts.foreground)[parts.mask == 0][:, :3].any()
    middle = np.iinfo(frame.dtype).max // 2 + 1
    residual = np.clip(frame.astype(int) - parts.background + middle, 0, 2 * middle - 1)
    np.testing.assert_array_equal(
        np.atleast_3d(parts.residual)[..., :3], np.atleast_3d(residual)[..., :3]
    )


def padded(frame: Picture) -> Picture:
    canvas = np.zeros((HEIGHT + 3, WIDTH + 7, *frame.shape[2:]), frame.dtype)
    canvas[3:, 7:] = frame
    return canvas[3:, 7:]


def read_only(frame: Picture) -> Picture:
    return np.frombuffer(frame.tobytes(), frame.dtype).reshape(frame.shape)


LAYOUTS: dict[str, Callable[[Picture], Picture]] = {
    "crop": padded,
    "read-only": read_only,
    "Fortran": np.asfortranarray,
    "upside down": lambda frame: frame[::-1].copy()[::-1],
    "last axis backwards": lambda frame: frame[..., ::-1].copy()[..., ::-1],
    "every other column": lambda frame: np.repeat(frame, 2, axis=1)[:, ::2],
    "big-endian": lambda frame: frame.astype(frame.dtype.newbyteorder(">")),
    "unaligned": lambda f: np.frombuffer(b"." + f.tobytes(), f.dtype, offset=1).reshape(f.shape),
}


@pytest.mark.parametrize("kind", ["BGR", "16-bit grey"])
def test_strides_do_not_change_the_masks(kind: str) -> None:
    frames = [KINDS[kind](frame) for frame in CLIP[50:]]
    expected = masks(frames)
    assert expected.any()
    for name, layout in LAYOUTS.items():
        np.testing.assert_array_equal(masks([layout(frame) for frame in frames]), expected, name)


def test_a_crop_is_not_copied_and_a_given_mask_is_used() -> None:
    subtractor, crop, mask = trained(), padded(CLIP[-1]), np.empty((HEIGHT, WIDTH), np.uint8)
    tracemalloc.start()
    result = subtractor.apply(crop, mask)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert result is mask
    assert overlap(mask, LAST) > 0.9
    assert peak < mask.nbytes / 4


def test_the_mask_may_be_the_frame() -> None:
    frames = [KINDS["grey"](frame) for frame in CLIP]
    expected = masks(frames)
    subtractor = rpca.BackgroundSubtractor()
    for frame in frames:
        subtractor.apply(frame, frame)
    np.testing.assert_array_equal(frames, expected)


@pytest.mark.parametrize(
    ("given", "named"),
    [
        (np.zeros((9, 9), np.float32), "float32 of shape (9, 9)"),
        (np.zeros((9, 9), np.int16), "int16"),
        (np.zeros((9, 9), bool), "bool"),
        (np.zeros((9, 9), np.uint32), "uint32"),
        (np.zeros((3, 9, 9), np.uint8), "(3, 9, 9)"),
        (np.zeros((9, 9, 4), np.uint16), "(9, 9, 4)"),
        (np.zeros((2, 9, 9, 3), np.uint8), "(2, 9, 9, 3)"),
        (np.zeros((0, 9), np.uint8), "(0, 9)"),
        (np.zeros(9, np.uint8), "(9,)"),
        ("clip.mp4", "a str"),
    ],
)
def test_a_wrong_frame_is_told_what_is_taken_and_harms_nothing(given: Any, named: str) -> None:
    subtractor = trained()
    with pytest.raises(ValueError, match=f"must be uint8 or uint16.*{re.escape(named)}"):
        subtractor.apply(given)
    assert overlap(subtractor.apply(CLIP[-1]), LAST) > 0.9


def test_frames_of_any_size_work_or_name_the_limit() -> None:
    subtractor = rpca.BackgroundSubtractor()
    random = np.random.default_rng(3)
    for shape in (1, 1), (1, 50, 3), (37, 1), (5, 7, 4), (33, 47, 3):
        for _ in range(3):
            assert subtractor.apply(random.integers(0, 255, shape, np.uint8)).shape == shape[:2]
    with pytest.raises(ValueError, match="past the limit"):
        subtractor.apply(np.zeros((1, 20000), np.uint8))


def test_the_background_is_that_of_the_last_frame() -> None:
    subtractor = rpca.BackgroundSubtractor()
    assert subtractor.getBackgroundImage() is None
    for frame in CLIP:
        parts = subtractor.split(frame)
    given = np.empty_like(EMPTY)
    assert subtractor.getBackgroundImage(given) is given
    np.testing.assert_array_equal(given, parts.background)
    subtractor.clear()
    assert subtractor.getBackgroundImage() is None


def test_an_object_keeps_its_id_and_raises_events_on_the_callers_clock() -> None:
    subtractor = rpca.BackgroundSubtractor()
    events, ids = [], set()
    for index, frame in enumerate(CLIP):
        subtractor.apply(frame, time=1000 + index / 20)
        events += subtractor.events
        ids |= {thing["id"] for thing in subtractor.objects}
    (thing,) = subtractor.objects
    events += subtractor.finish()

    assert ids == {thing["id"]}
    box = [thing[key] for key in ("x", "y", "width", "height")]
    assert box == pytest.approx([67, 50, 20, 20], abs=2)
    assert thing["velocity-x"] == pytest.approx(60, rel=0.2)
    times = {event["event"]: event["time"] for event in events}
    assert times["motion-start"] == pytest.approx(1003.1, abs=0.3)
    assert times["motion-end"] == pytest.approx(1000 + 89 / 20, abs=1e-6)


def test_regions_and_lines_are_dicts_of_points() -> None:
    subtractor = rpca.BackgroundSubtractor(
        regions={"Tür 1": [(0.2, 0), (1, 0), (1, 1), (0.2, 1)]},
        lines={"gate": [(0.3, 0), (0.3, 1)], "far": np.array([(0.9, 0), (0.9, 1)])},
    )
    events = [event for frame in CLIP for event in subtractor.split(frame).events]
    (crossing,) = (event for event in events if event["event"] == "line-crossed")
    assert [crossing[key] for key in ("line", "direction", "regions")] == [
        "gate",
        "right",
        ["Tür 1"],
    ]


def test_another_size_ends_the_open_event() -> None:
    subtractor = rpca.BackgroundSubtractor()
    for frame in CLIP:
        subtractor.apply(frame)
    assert subtractor.apply(EMPTY[:60]).shape == (60, WIDTH)
    assert "motion-end" in [event["event"] for event in subtractor.events]


def test_a_preview_leaves_no_ghost_in_the_first_frame() -> None:
    frames = [scenes.frame(i, square(10 + 2 * i)) for i in range(60)]
    subtractor = rpca.BackgroundSubtractor()
    subtractor.preview(frames)
    assert overlap(subtractor.apply(frames[0]), square(10)) > 0.9
    with pytest.raises(ValueError, match="before the first frame"):
        subtractor.preview(frames)


@pytest.mark.parametrize("kind", ["BGR", "16-bit BGR"])
def test_a_saved_model_needs_no_warm_up(kind: str, tmp_path: Path) -> None:
    path = tmp_path / os.fsdecode(b"caf\xe9.model")
    subtractor = rpca.BackgroundSubtractor()
    with pytest.raises(ValueError, match="no model"):
        subtractor.save(path)
    with pytest.raises(FileNotFoundError, match="caf"):
        rpca.BackgroundSubtractor.load(path)
    for frame in CLIP:
        subtractor.apply(KINDS[kind](frame))
    subtractor.save(path)
    assert overlap(rpca.BackgroundSubtractor.load(path).apply(KINDS[kind](CLIP[-1])), LAST) > 0.9
    with pytest.raises(OSError, match="160x120"):
        rpca.BackgroundSubtractor.load(path).apply(EMPTY[:60])


def test_finish_writes_save_model(tmp_path: Path) -> None:
    trained(save_model=tmp_path / "m").finish()
    assert overlap(masks(CLIP[-1:], load_model=tmp_path / "m")[0], LAST) > 0.9


@pytest.mark.parametrize("kind", ["BGR", "grey", "16-bit BGR"])
def test_pictures_give_the_empty_scene_and_zones(kind: str, tmp_path: Path) -> None:
    cv2.imwrite(str(tmp_path / "empty.png"), KINDS[kind](EMPTY))
    cv2.imwrite(str(tmp_path / "zones.png"), square(10).astype(np.uint8) * 255)
    frame = KINDS[kind](scenes.frame(0, square(10), LAST))
    mask = masks([frame], empty_scene=tmp_path / "empty.png", zones_picture=tmp_path / "zones.png")
    assert overlap(mask[0], LAST) > 0.9


def test_options_take_pythons_own_values() -> None:
    given: Any = {
        "window": np.int64(8),
        "hold": np.float32(2.5),
        "shadows": 1,
        "local_light": False,
    }
    options = rpca.BackgroundSubtractor(zones=[(0, 0, 1, 0.5), (0, 0, 0.5, 1)], **given).options
    assert [options[keyword] for keyword in given] == [8, 2.5, True, "off"]
    assert options["zones"] == "0.0,0.0,1.0,0.5;0.0,0.0,0.5,1.0"


def test_every_option_of_the_command_is_a_documented_keyword() -> None:
    page = (scenes.SAMPLES.parent / "docs/options.md").read_text()
    rows = re.findall(r"^\| `([a-z-]+)` .*\| (?:yes|no) \|", page, re.MULTILINE)
    names = {name.replace("-", "_") for name in rows} - {"lookahead"}
    assert set(rpca.BackgroundSubtractor().options) == names
    for name in names:
        assert f"    {name}=" in str(rpca.BackgroundSubtractor.__doc__)


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"sensitivty": 1}, TypeError, "did you mean 'sensitivity'"),
        ({"lookahead": 1}, TypeError, "no option 'lookahead'"),
        ({"window": 1}, ValueError, "2 to 1024"),
        ({"window": 2.5}, ValueError, "whole number"),
        ({"hold": float("nan")}, ValueError, "hold is 'nan'"),
        ({"frame_rate": 0}, ValueError, "frame rate"),
        ({"lines": {"a: 0,0 1,1; b": [(0, 0), (1, 1)]}}, ValueError, "no colon"),
        ({"varThreshold": -1}, ValueError, "varThreshold"),
        ({"varThreshold": 9, "sensitivity": 1}, TypeError, "twice"),
        ({"empty_scene": EMPTY}, ValueError, "picture file"),
        ({"empty_scene": "missing.png"}, FileNotFoundError, "missing.png"),
    ],
)
def test_a_wrong_option_is_named(options: Any, error: type[Exception], message: str) -> None:
    with pytest.raises(error, match=message):
        rpca.BackgroundSubtractor(**options)


def test_adjusting_keeps_the_model() -> None:
    subtractor = trained()
    subtractor.adjust(zones=(0, 0, 0.3, 1))
    assert overlap(subtractor.apply(scenes.frame(0, square(10), LAST)), LAST) > 0.9


def test_threads_may_share_a_subtractor_or_have_their_own() -> None:
    shared = trained()
    with ThreadPoolExecutor(3) as pool:
        for result in pool.map(lambda _: masks(CLIP), range(3)):
            np.testing.assert_array_equal(result, masks(CLIP, threads=1))
        for mask in pool.map(lambda _: shared.apply(CLIP[-1]), range(30)):
            assert overlap(mask, LAST) > 0.9


def test_a_forked_child_goes_on_from_any_frame() -> None:
    printed = scenes.run_python("""
        import os, signal, zlib
        import rpca, scenes

        def rest(frames):
            return zlib.crc32(b"".join(subtractor.apply(f).tobytes() for f in frames)) % 250

        # These make updates frequent and slow, so that many forks come during one.
        clip = scenes.crossing()[50:]
        subtractor = rpca.BackgroundSubtractor(history=0.3, window=8, sketch_pixels=3000)
        children = []
        for index, frame in enumerate(clip[:12]):
            subtractor.apply(frame)
            children.append(os.fork())
            if children[-1] == 0:
                signal.alarm(200)
                rest(clip[index + 1 : 12])
                rpca.decompose(scenes.EMPTY[:20, :20, 0])
                os._exit(rest(clip[12:]))
        print(len({rest(clip[12:]), *(os.waitstatus_to_exitcode(os.wait()[1]) for _ in children)}))
    """)
    assert printed == "1\n"


def test_a_plate_is_the_empty_scene_from_any_iterable() -> None:
    frames = [scenes.frame(i, square(20 * i)) for i in range(7)]
    plate = rpca.plate(frames)
    np.testing.assert_allclose(plate.astype(int), EMPTY, atol=6)
    np.testing.assert_array_equal(rpca.plate(iter(frames), threads=1), plate)
    deep = np.array([KINDS["16-bit grey"](frame) for frame in frames])
    np.testing.assert_allclose(rpca.plate(deep), KINDS["16-bit grey"](EMPTY), rtol=0.08)


@pytest.mark.parametrize(
    ("frames", "message"),
    [
        ([], "no frame"),
        (EMPTY, "is one frame"),
        ("clip.mp4", "not the name of a file"),
        ([EMPTY, EMPTY[1:]], r"frame 1 is uint8 of shape \(119"),
    ],
)
def test_a_plate_refuses_what_is_no_clip(frames: Any, message: str) -> None:
    with pytest.raises(ValueError, match=message):
        rpca.plate(frames)
