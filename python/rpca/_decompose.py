import dataclasses
import keyword as python_keywords
import math
import warnings
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from rpca import _native, _options


def _keyword(name: str) -> str:
    return f"{name}_" if python_keywords.iskeyword(name) else name.replace("-", "_")


_SOLVER_OPTIONS = {_keyword(row[0]): row for row in _native.solver_options()}


@dataclasses.dataclass(frozen=True, eq=False)
class Decomposition:
    """The parts of an array. They are float64 if it is, and float32 otherwise.

    `low_rank, sparse = rpca.decompose(array)` gives the first two.
    """

    low_rank: NDArray[np.floating[Any]]
    """In the array's shape and scale."""
    sparse: NDArray[np.floating[Any]]
    """The outliers, likewise."""
    graph: NDArray[np.floating[Any]] | None
    """arpca, rpcag and lrr: a weight for each pair of samples."""
    mean: NDArray[np.floating[Any]] | None
    """rpom: the mean sample, which `low_rank` includes."""
    outlier_scores: NDArray[np.floating[Any]] | None
    """rpom and lrr: the root mean square of each sample's sparse part."""
    summary: dict[str, Any]
    """What `rpca decompose --summary` writes: the method, why it stopped, the rank and so on."""

    def __iter__(self) -> Any:
        return iter((self.low_rank, self.sparse))


def decompose(
    array: ArrayLike,
    method: str | None = None,
    *,
    sample_axis: int = -1,
    side: ArrayLike | None = None,
    graph: ArrayLike | None = None,
    threads: int = 0,
    **options: object,
) -> Decomposition:
    """Splits an array into a low-rank and a sparse part, exactly as `rpca decompose` does.

    `array` holds real numbers, and has any shape. NaN and masked values are missing ones, which
    the low-rank part fills in. `sample_axis` counts the frames, bands or other samples; for a stack
    of frames it is 0.

    `method` is arpca, rpca, rpom, pssv, rpcag, pcps or lrr. Without one, the choice suits data of
    any offset and scale, and the summary names it. pcps takes `side`, a guess at the low-rank part
    or at one sample of it; rpcag takes `graph`, a square array of weights between samples.
    `threads` of 0 uses all cores, and the result is the same for any number.

    Warns if the solver does not converge.
    """
    values = _as_numbers(array, "the array")
    axis = _find_axis(values.shape, sample_axis)
    samples = 1 if axis is None else values.shape[axis]
    sample_shape = tuple(length for i, length in enumerate(values.shape) if i != axis)
    solver = _solver_options(method, threads, options)
    for name, given, only in ("side", side, "pcps"), ("graph", graph, "rpcag"):
        if given is not None and method != only:
            raise ValueError(f"{name} is for method='{only}'")
    solver.check(math.prod(sample_shape), samples)

    source = _source(values)
    factor = source.safe_factor()
    if factor != 1 and not solver.get("normalize"):
        raise ValueError("the values are too extreme for normalize=False")
    low_rank, sparse, weights, mean, scores, summary = _native.solve(
        source.to_matrix(axis, factor),
        solver,
        _side_matrix(side, values.shape, axis, factor),
        _graph_matrix(graph, samples),
    )
    if summary["stopped"] != "converged":
        advice = "raise max_iterations, rho or tolerance"
        warnings.warn(f"the solver did not converge; {advice}", RuntimeWarning, stacklevel=2)

    holds_doubles = values.dtype.kind == "f" and values.itemsize == 8
    dtype = np.float64 if holds_doubles or factor != 1 else np.float32

    def restore(floats: NDArray[Any], factor: float) -> NDArray[np.floating[Any]]:
        result = np.asarray(floats, dtype, order="C")
        if factor != 1:
            result *= 1 / factor
        return result

    def part(matrix: _native.Matrix) -> NDArray[np.floating[Any]]:
        floats = np.asarray(matrix).reshape(*sample_shape, samples)
        return restore(floats[..., 0] if axis is None else np.moveaxis(floats, -1, axis), factor)

    def extra(
        matrix: _native.Matrix, shape: tuple[int, ...], factor: float
    ) -> NDArray[np.floating[Any]] | None:
        floats = np.asarray(matrix)
        return restore(floats.reshape(shape), factor) if floats.size else None

    return Decomposition(
        low_rank=part(low_rank),
        sparse=part(sparse),
        graph=extra(weights, (samples, samples), 1),
        mean=extra(mean, sample_shape, factor),
        outlier_scores=extra(scores, (samples,), factor),
        summary=summary,
    )


def _as_numbers(given: ArrayLike, what: str) -> NDArray[Any]:
    values = np.asarray(given)
    if values.dtype.kind not in "biuf" or values.itemsize > 8 or not values.ndim or not values.size:
        raise ValueError(
            f"{what} must hold real numbers of up to 64 bits, along one axis or more; "
            f"this is {values.dtype} of shape {values.shape}"
        )
    if isinstance(given, np.ma.MaskedArray):
        filled = values.astype(values.dtype if values.dtype.kind == "f" else np.float32)
        np.copyto(filled, np.nan, where=given.mask)
        return filled
    return values


def _find_axis(shape: tuple[int, ...], sample_axis: int) -> int | None:
    """None if the whole array is one sample."""
    if not -len(shape) <= sample_axis < len(shape):
        raise ValueError(f"sample_axis is {sample_axis}, but the shape {shape} has no such axis")
    return None if len(shape) == 1 and sample_axis == -1 else sample_axis % len(shape)


def _solver_options(
    method: str | None, threads: int, options: dict[str, object]
) -> _native.SolverOptions:
    _options.check_keywords(options, _SOLVER_OPTIONS)
    shared = {"method": method, "threads": threads}
    solver = _native.SolverOptions(_options.make_settings(shared, shared))
    for keyword, value in options.items():
        if value is not None:
            solver.set(_SOLVER_OPTIONS[keyword][0], keyword, value)
    if method == "rpom" and solver.get("loss") == "columns" and solver.get("lambda") is not None:
        raise ValueError("rpom on columns has no lambda_; its weight is gamma")
    return solver


def _source(values: NDArray[Any]) -> _native.Array:
    """Reads the array where it lies, if it is one block in either order."""
    fortran = values.flags.f_contiguous and not values.flags.c_contiguous
    items = values.ravel("F" if fortran else "C").view(np.uint8)
    return _native.Array(values.dtype.str, values.shape, fortran, items)


def _side_matrix(
    side: ArrayLike | None, shape: tuple[int, ...], axis: int | None, factor: float
) -> _native.Matrix:
    if side is None:
        return _native.Matrix()
    values = _as_numbers(side, "side")
    if values.shape == shape:
        return _source(values).to_matrix(axis, factor)
    sample = tuple(length for i, length in enumerate(shape) if i != axis)
    if values.shape in (sample, tuple(1 if i == axis else n for i, n in enumerate(shape))):
        return _source(values).to_matrix(None, factor)
    raise ValueError(
        f"side is {values.shape}, but must be {shape} like the array or {sample} like one sample"
    )


def _graph_matrix(graph: ArrayLike | None, samples: int) -> _native.Matrix:
    if graph is None:
        return _native.Matrix()
    values = _as_numbers(graph, "graph")
    if values.shape != (samples, samples):
        raise ValueError(f"graph is {values.shape}, but must be {(samples, samples)}")
    source = _source(values)
    return source.to_matrix(1, source.safe_factor())


_defaults = _native.SolverOptions(_native.Settings())
_options.add_to_docstring(
    decompose,
    (
        _options.describe(keyword, _defaults.get(name), methods, text)
        for keyword, (name, text, methods) in _SOLVER_OPTIONS.items()
    ),
)
