import ast
import re
import subprocess
import sys
from pathlib import Path

import cv2
import pytest
from scenes import SAMPLES


def run_sample(name: str, picture: Path) -> str:
    printed = subprocess.check_output([sys.executable, SAMPLES / name, picture], text=True)
    assert cv2.imread(str(picture)).std() > 20
    return printed


def test_each_beetle_has_one_path_of_its_true_length(tmp_path: Path) -> None:
    printed = run_sample("animal_paths.py", tmp_path / "paths.png")
    lengths = [float(length) for length in re.findall(r"(\d+) pixels", printed)]
    assert lengths == pytest.approx(3 * [500 * 1.6], rel=0.05)


def test_the_cube_has_its_five_materials(tmp_path: Path) -> None:
    summary = ast.literal_eval(run_sample("clean_cube.py", tmp_path / "cube.png"))
    assert (summary["stopped"], summary["rank"]) == ("converged", 5)
