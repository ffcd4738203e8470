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
    """The parts of an array. They are float64 if it is or if float32 would spoil it.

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

    `method` is wrpca, arpca, rpca, rpom, pssv, rpcag, pcps or lrr. The default is wrpca, which
    suits data of any offset and scale; or arpca, if a lambda is given. pcps takes `side`, a guess
    at the low-rank part or at one sample of it; rpcag takes `graph`, the weights between samples.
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

    low_rank, sparse, weights, mean, scores, summary, caveat = _native.solve(
        _source(values),
        axis,
        solver,
        None if side is None else _source(_as_numbers(side, "side")),
        None if graph is None else _source(_as_graph(graph, samples)),
    )
    if caveat:
        warnings.warn(caveat, RuntimeWarning, stacklevel=2)
    if summary["stopped"] != "converged":
        advice = "raise max_iterations, rho or tolerance"
        warnings.warn(f"the solver did not converge; {advice}", RuntimeWarning, stacklevel=2)

    def part(matrix: object) -> NDArray[np.floating[Any]]:
        found = np.asarray(matrix).reshape(*sample_shape, samples)
        return np.ascontiguousarray(found[..., 0] if axis is None else np.moveaxis(found, -1, axis))

    def extra(matrix: object, shape: tuple[int, ...]) -> NDArray[np.floating[Any]] | None:
        found = np.asarray(matrix)
        return found.reshape(shape) if found.size else None

    return Decomposition(
        low_rank=part(low_rank),
        sparse=part(sparse),
        graph=extra(weights, (samples, samples)),
        mean=extra(mean, sample_shape),
        outlier_scores=extra(scores, (samples,)),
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
        filled = values.astype(np.promote_types(values.dtype, np.float32))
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
    given = {keyword: value for keyword, value in options.items() if value is not None}
    if method is None:
        method = _native.default_method([_SOLVER_OPTIONS[keyword][0] for keyword in given])
    shared = {"method": method, "threads": threads}
    solver = _native.SolverOptions(_options.make_settings(shared, shared))
    for keyword, value in given.items():
        solver.set(_SOLVER_OPTIONS[keyword][0], keyword, value)
    if method == "rpom" and solver.get("loss") == "columns" and solver.get("lambda") is not None:
        raise ValueError("rpom on columns has no lambda_; its weight is gamma")
    return solver


def _source(values: NDArray[Any]) -> _native.Array:
    """Reads the array where it lies, if it is one block in either order."""
    fortran = values.flags.f_contiguous and not values.flags.c_contiguous
    items = values.ravel("F" if fortran else "C").view(np.uint8)
    return _native.Array(values.dtype.str, values.shape, fortran, items)


def _as_graph(graph: ArrayLike, samples: int) -> NDArray[Any]:
    values = _as_numbers(graph, "graph")
    if values.shape != (samples, samples):
        raise ValueError(f"graph is {values.shape}, but must be {(samples, samples)}")
    return values


_defaults = _native.SolverOptions(_native.Settings())
_options.add_to_docstring(
    decompose,
    (
        _options.describe(keyword, _defaults.get(name), methods, text)
        for keyword, (name, text, methods) in _SOLVER_OPTIONS.items()
    ),
)
