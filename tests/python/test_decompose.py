import json
import time
import tracemalloc
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import pytest
import scenes
from numpy.typing import NDArray

import rpca


def spiked(*shape: int) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """An array of rank 2 along its last axis with 3% of spikes, and the same without them."""
    random = np.random.default_rng(1)
    clean = 10 * random.normal(size=(*shape[:-1], 2)) @ random.normal(size=(2, shape[-1]))
    return clean + 100 * (random.random(shape) < 0.03), clean


DATA, CLEAN = spiked(200, 60)
CUBE = spiked(12, 10, 16)[0]


@pytest.mark.parametrize(
    ("array", "options"),
    [
        (DATA, {}),
        (DATA.astype(np.float32), {"method": "arpca", "lambda_": 2, "lambda2": 1.0}),
        (DATA, {"lambda3": 2.0}),
        (DATA, {"lambda_": 2.0}),
        (DATA.astype(">i2"), {"method": "rpca", "refits": 1, "rho": 1.3}),
        (DATA.astype(np.float16), {"method": "pssv", "rank": 2, "normalize": False}),
        (DATA > 0, {"method": "lrr"}),
        (DATA * 1e200, {"method": "rpom"}),
        (DATA.astype(np.float32) * 1e-30, {"method": "rpom", "loss": "elements", "mean": False}),
        (DATA[::2, ::-1], {"method": "rpcag", "neighbours": 3}),
        (DATA, {"method": "rpcag", "graph": 1 - np.eye(60)}),
        (DATA, {"method": "pcps", "side": CLEAN}),
        (CUBE, {"method": "pcps", "side": CUBE[:, 0], "sample_axis": 1}),
        (np.asfortranarray(CUBE), {"method": "rpom"}),
        (CUBE.transpose(2, 0, 1), {"sample_axis": 0, "threads": 1}),
        (DATA[:, 0], {}),
        (np.where(DATA > CLEAN, np.nan, DATA + 1e9), {}),
        (DATA.astype(np.int64) + 10**12, {}),
    ],
)
def test_the_bytes_are_the_commands(
    array: NDArray[Any], options: dict[str, Any], command: Callable[..., str], tmp_path: Path
) -> None:
    parts = rpca.decompose(array, **options)

    np.save(tmp_path / "in.npy", array)
    flags = []
    for keyword, value in options.items():
        name = {"graph": "graph-in"}.get(keyword, keyword.strip("_").replace("_", "-"))
        if isinstance(value, np.ndarray):
            np.save(tmp_path / name, value)
            value = tmp_path / f"{name}.npy"
        flags.append(f"--no-{name}" if value is False else f"--{name}={value}")
    outputs = {
        "low-rank": parts.low_rank,
        "sparse": parts.sparse,
        "mean-out": parts.mean,
        "graph-out": parts.graph,
        "scores-out": parts.outlier_scores,
    }
    written = {name: part for name, part in outputs.items() if part is not None}
    flags += [f"--{name}={tmp_path / name}.npy" for name in written]
    summary = json.loads(command("decompose", tmp_path / "in.npy", "--summary=-", *flags))

    for name, part in written.items():
        np.save(tmp_path / "ours.npy", part)
        assert (tmp_path / "ours.npy").read_bytes() == (tmp_path / f"{name}.npy").read_bytes(), name
    assert parts.summary | {"seconds": 0} == pytest.approx(summary | {"seconds": 0}, rel=1e-4)


def test_it_finds_the_clean_array_and_leaves_the_input_alone() -> None:
    given = DATA.copy()
    low_rank, sparse = rpca.decompose(given, "rpca")
    np.testing.assert_allclose(low_rank, CLEAN, atol=0.01)
    np.testing.assert_allclose(sparse, DATA - CLEAN, atol=0.01)
    np.testing.assert_array_equal(given, DATA)


def test_the_default_is_right_at_any_offset_and_fills_in_what_is_masked() -> None:
    missing = np.random.default_rng(2).random(DATA.shape) < 0.1
    masked: Any = np.ma.MaskedArray
    parts = rpca.decompose(masked(np.where(DATA > CLEAN, -9999, DATA + 1e6), missing))
    np.testing.assert_allclose(parts.low_rank - 1e6, CLEAN, atol=0.05)
    assert parts.summary["missing"] == missing.sum()
    with pytest.warns(RuntimeWarning, match="no value at all"):
        rpca.decompose(np.vstack([DATA, np.full(60, np.nan)]))


def test_only_methods_with_a_graph_give_one() -> None:
    graph = rpca.decompose(DATA, "arpca").graph
    assert graph is not None and graph.shape == (60, 60) and graph.any()
    assert rpca.decompose(DATA, "rpca").graph is None


@pytest.mark.parametrize("order", ["C", "F"])
def test_numpy_copies_neither_the_input_nor_the_parts(order: Any) -> None:
    array = np.asarray(spiked(3000, 30)[0], np.float32, order)
    tracemalloc.start()
    parts = rpca.decompose(array, "rpca")
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < array.nbytes / 4
    assert parts.low_rank.flags.writeable


@pytest.mark.parametrize(
    ("array", "options", "error", "message"),
    [
        (DATA + 1j, {}, ValueError, "real numbers.*complex128"),
        ([["a", "b"]], {}, ValueError, "real numbers"),
        (np.zeros((0, 3)), {}, ValueError, r"shape \(0, 3\)"),
        (3.0, {}, ValueError, "one axis or more"),
        ([[1, 2], [np.inf, 4]], {}, ValueError, r"\(1, 0\) is infinite"),
        (np.broadcast_to(0.0, (10**6, 10**6)), {}, ValueError, "8192"),
        (DATA, {"sample_axis": 2}, ValueError, "no such axis"),
        (DATA, {"method": "pca"}, ValueError, "one of arpca, rpca"),
        (DATA, {"lamda": 1}, TypeError, "did you mean 'lambda"),
        (DATA, {"lambda_": -1}, ValueError, "lambda"),
        (DATA, {"method": "rpom", "lambda_": 1}, ValueError, "gamma"),
        (DATA, {"max_iterations": 2.5}, ValueError, "whole number"),
        (DATA, {"method": "rpca", "rank": 2}, ValueError, "rank is for pssv"),
        (DATA, {"side": CLEAN}, ValueError, "side is for"),
        (DATA, {"method": "pcps", "side": CLEAN.T}, ValueError, r"\(200,\) like one sample"),
        (DATA, {"method": "rpcag", "graph": np.eye(3)}, ValueError, r"must be \(60, 60\)"),
    ],
)
def test_bad_input_is_named(array: Any, options: Any, error: type[Exception], message: str) -> None:
    with pytest.raises(error, match=message):
        rpca.decompose(array, **options)


def test_an_unfinished_result_comes_with_a_warning() -> None:
    with pytest.warns(RuntimeWarning, match="did not converge"):
        assert rpca.decompose(DATA, max_iterations=2).summary["stopped"] == "iteration-limit"


def test_other_threads_run_meanwhile() -> None:
    turns = 0
    with ThreadPoolExecutor() as pool:
        solving = pool.submit(rpca.decompose, spiked(20000, 40)[0], "arpca", threads=1)
        while not solving.done():
            time.sleep(0.001)
            turns += 1
    assert turns > 20


def test_ctrl_c_stops_a_solve_that_would_go_on_and_on() -> None:
    printed = scenes.run_python("""
        import signal
        import numpy as np, rpca

        data = np.random.default_rng(1).random((2000, 50))
        signal.signal(signal.SIGALRM, signal.default_int_handler)
        signal.setitimer(signal.ITIMER_REAL, 0.3)
        try:
            rpca.decompose(data, "arpca", rho=1.0000001, tolerance=1e-9, max_iterations=10**6)
        except KeyboardInterrupt:
            print(rpca.decompose(data).summary["stopped"])
    """)
    assert printed == "converged\n"
