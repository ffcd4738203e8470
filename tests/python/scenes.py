"""Seeded footage whose truth is known, and programs that run apart from the tests."""

import subprocess
import sys
import textwrap
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

SAMPLES = Path(__file__).parents[2] / "samples"
HEIGHT, WIDTH, SIDE = 120, 160, 20
EMPTY: NDArray[np.uint8] = cv2.resize(
    np.random.default_rng(1).integers(60, 140, (15, 20, 3), np.uint8), (WIDTH, HEIGHT)
)
_NOISE = np.random.default_rng(2).integers(0, 4, (13, HEIGHT, WIDTH, 3), np.uint8)


def square(x: int, y: int = 50) -> NDArray[np.bool_]:
    truth = np.zeros((HEIGHT, WIDTH), bool)
    truth[y : y + SIDE, max(x, 0) : max(x + SIDE, 0)] = True
    return truth


def frame(index: int, *squares: NDArray[np.bool_]) -> NDArray[np.uint8]:
    picture: NDArray[np.uint8] = EMPTY + _NOISE[index % len(_NOISE)]
    for truth in squares:
        picture[truth] = (40, 220, 240)
    return picture


def crossing(frames: int = 90) -> list[NDArray[np.uint8]]:
    """After 60 empty frames a square comes in from the left. In frame 89 it is `square(67)`."""
    return [frame(i, square(3 * (i - 60) - SIDE)) for i in range(frames)]


def overlap(mask: NDArray[Any], truth: NDArray[np.bool_]) -> float:
    return np.count_nonzero((mask > 0) & truth) / np.count_nonzero((mask > 0) | truth)


def run_python(program: str, *arguments: object) -> str:
    line = [sys.executable, "-c", textwrap.dedent(program), *map(str, arguments)]
    folder = Path(__file__).parent
    return subprocess.check_output(line, cwd=folder, text=True, timeout=240)
