"""Seeded stand-ins for the data that animal_paths.py and clean_cube.py are meant for."""

from collections.abc import Iterator

import cv2
import numpy as np
from numpy.typing import NDArray


def arena(count: int = 500) -> Iterator[NDArray[np.uint8]]:
    """Three beetles that wander on a speckled floor, while the light rises and falls."""
    random = np.random.default_rng(4)
    floor = cv2.GaussianBlur(random.normal(175, 60, (360, 480)), (0, 0), 2)
    noise = random.normal(0, 2, (7, *floor.shape))
    centre = 240 + 180j
    places = centre + 100 * np.exp(2j * np.pi * np.arange(3) / 3)
    headings = random.uniform(0, 2 * np.pi, 3)
    for index in range(count):
        off_course = np.angle((centre - places) / np.exp(1j * headings))
        headings += random.normal(0, 0.12, 3) + 0.1 * off_course * (abs(places - centre) > 130)
        places += 1.6 * np.exp(1j * headings)
        picture = floor.copy()
        for place, heading in zip(places, headings, strict=True):
            cv2.ellipse(picture, ((place.real, place.imag), (20, 10), np.degrees(heading)), 50, -1)
        lit = picture * (1 + 0.12 * np.sin(index / 60)) + noise[index % len(noise)]
        yield lit.clip(0, 255).astype(np.uint8)


def cube() -> NDArray[np.float32]:
    """Fields of five materials in 100 bands, with stuck pixels, and dead columns in some bands."""
    random = np.random.default_rng(1)
    spectra = cv2.resize(random.uniform(0.1, 0.9, (5, 9)), (100, 5), interpolation=cv2.INTER_CUBIC)
    ground = cv2.GaussianBlur(random.normal(size=(120, 120, 5)), (0, 0), 7)
    shares = np.exp(150 * ground)
    values: NDArray[np.float32] = (shares / shares.sum(2, keepdims=True) @ spectra).astype("f4")
    stuck = random.random(values.shape) < 0.1
    values[stuck] = random.integers(0, 2, stuck.sum())
    for band in range(0, 100, 10):
        values[:, random.integers(0, 120, 6), band] = 0
    return values
