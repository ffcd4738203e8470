"""Scripts that were written for MOG2, with nothing changed but the constructor."""

from collections.abc import Callable
from typing import Any

import cv2
import numpy as np
import pytest
import scenes
from scenes import overlap, square

import rpca

both = pytest.mark.parametrize(
    "create", [cv2.createBackgroundSubtractorMOG2, rpca.BackgroundSubtractor], ids=["MOG2", "rpca"]
)
Create = Callable[..., Any]


@both
def test_a_people_counter(create: Create) -> None:
    capture = cv2.VideoCapture(str(scenes.SAMPLES / "campus.mp4"))
    subtractor = create(history=500, varThreshold=25, detectShadows=True)
    subtractor.setShadowValue(0)
    counts: list[int] = []
    while len(counts) < 30:
        _, frame = capture.read()
        mask = subtractor.apply(frame[100:500, 200:760], learningRate=-1)
        _, mask = cv2.threshold(mask, 254, 255, cv2.THRESH_BINARY)
        mask = cv2.morphologyEx(mask, cv2.MORPH_OPEN, np.ones((3, 3), np.uint8))
        contours, _ = cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
        counts.append(sum(cv2.contourArea(contour) > 200 for contour in contours))
    assert 2 <= np.median(counts[10:]) <= 9
    assert subtractor.getBackgroundImage().shape == (400, 560, 3)


@both
def test_a_rate_of_one_learns_a_picture_and_zero_holds_it(create: Create) -> None:
    subtractor = create(50, 16, False)
    subtractor.apply(255 - scenes.EMPTY)
    subtractor.apply(scenes.EMPTY, None, 1)
    longer_than_hold = 130 * [scenes.frame(index, square(60)) for index in range(13)]
    for frame in longer_than_hold:
        mask = subtractor.apply(frame, None, 0)
    assert overlap(mask, square(60)) > 0.9
    for frame in longer_than_hold:
        mask = subtractor.apply(frame)
    assert not mask.any()


@both
def test_odd_calls_that_scripts_get_away_with(create: Create) -> None:
    subtractor = create()
    unfit = np.full((2, 2), 7, np.uint8)
    for second in 0.01, unfit, scenes.EMPTY.copy():
        assert subtractor.apply(scenes.EMPTY, second).shape == scenes.EMPTY.shape[:2]
    assert (unfit == 7).all()
    assert subtractor.apply(image=scenes.EMPTY, fgmask=None, learningRate=0.001).dtype == np.uint8
    assert subtractor.apply(None) is None
    assert not subtractor.empty()
    subtractor.clear()


def test_every_getter_and_setter_of_mog2_is_there() -> None:
    mog2, ours = cv2.createBackgroundSubtractorMOG2(), rpca.BackgroundSubtractor()
    names = [name[3:] for name in dir(mog2) if name.startswith("set")]
    assert len(names) >= 12
    for name in names:
        default = getattr(mog2, "get" + name)()
        assert getattr(ours, "get" + name)() == pytest.approx(default)
        other = not default if isinstance(default, bool) else default * 2
        getattr(ours, "set" + name)(other)
        assert getattr(ours, "get" + name)() == pytest.approx(other)


def test_history_counts_frames_only_among_mog2s_arguments() -> None:
    assert rpca.BackgroundSubtractor(100).options["history"] == 4
    assert rpca.BackgroundSubtractor(history=100, detectShadows=True).options["history"] == 4
    assert rpca.BackgroundSubtractor(100, frame_rate=10).options["history"] == 10
    assert rpca.BackgroundSubtractor(0).options["history"] == 20
    assert rpca.BackgroundSubtractor(history=100).options["history"] == 100


def test_a_higher_threshold_finds_less() -> None:
    def found(threshold: float) -> int:
        subtractor = rpca.BackgroundSubtractor(varThreshold=threshold)
        for index in range(60):
            subtractor.apply(scenes.frame(index))
        faint = scenes.frame(0)
        faint[square(60)] += 25
        return np.count_nonzero(subtractor.apply(faint))

    assert found(4) > 300
    assert found(400) < 100
