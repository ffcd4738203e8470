"""Robust PCA for scikit-learn's pipelines. This module alone needs scikit-learn."""

import numbers
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils import validation

from rpca._decompose import decompose

__all__ = ["RobustPCA"]

_FLOATS = (np.float64, np.float32)


class RobustPCA(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """PCA that gross errors and missing values do not mislead, with one sample in each row.

    `fit` finds the principal components of the low-rank part. `transform` gives the coordinates
    that leave each row the least absolute error, so outliers and NaN in new rows do not count
    either, and `inverse_transform` turns those into clean rows.

    Parameters
    ----------
    n_components : int or None
        How many to keep. None keeps all that the low-rank part has, which in noisy data are many.
    method : str
        As for `rpca.decompose`.
    sparse_weight : float or None
        Its `lambda_`: more leaves more in the low-rank part.
    options : dict or None
        Any other keywords of `rpca.decompose`.

    Attributes
    ----------
    components_ : array of shape (n_components_, n_features_in_), with orthonormal rows
    explained_variance_, mean_ : as in PCA, but of the low-rank part
    low_rank_, sparse_ : the parts of the data that it was fitted to
    summary_ : the solver's
    """

    def __init__(
        self,
        n_components: int | None = None,
        *,
        method: str = "wrpca",
        sparse_weight: float | None = None,
        options: Mapping[str, Any] | None = None,
    ) -> None:
        self.n_components = n_components
        self.method = method
        self.sparse_weight = sparse_weight
        self.options = options

    def fit(self, X: ArrayLike, y: object = None) -> "RobustPCA":
        """Decomposes `X`. `y` is not used."""
        rows = self._rows(X, reset=True)
        wanted, most = self.n_components, min(rows.shape)
        if wanted is not None and not (isinstance(wanted, numbers.Integral) and 0 < wanted <= most):
            raise ValueError(
                f"n_components is {wanted!r}, but must be None or from 1 to {most} with "
                f"n_samples={rows.shape[0]} and n_features={rows.shape[1]}"
            )
        # The solver pairs its samples and takes few of them, so they are the shorter side.
        settings: dict[str, Any] = {
            "sample_axis": int(np.argmin(rows.shape)),
            "lambda_": self.sparse_weight,
        }
        parts = decompose(rows, self.method, **{**settings, **(self.options or {})})
        self.low_rank_, self.sparse_, self.summary_ = parts.low_rank, parts.sparse, parts.summary

        self.mean_ = parts.low_rank.mean(axis=0, dtype=np.float64)
        _, singular, components = np.linalg.svd(parts.low_rank - self.mean_, full_matrices=False)
        # The solver works in single precision, so anything smaller is its rounding.
        floor = 1e-6 * np.linalg.norm(parts.low_rank.astype(np.float64, copy=False))
        found = min(np.count_nonzero(singular > floor), parts.summary["rank"])
        self.n_components_ = self._n_features_out = int(wanted or max(found, 1))
        components = components[: self.n_components_]
        peaks = np.take_along_axis(components, np.abs(components).argmax(axis=1)[:, None], axis=1)
        self.components_ = components * np.sign(peaks)
        self.explained_variance_ = singular[: self.n_components_] ** 2 / max(len(rows) - 1, 1)
        return self

    def transform(self, X: ArrayLike) -> NDArray[np.floating[Any]]:
        """Each row's coordinates along the components."""
        validation.check_is_fitted(self)
        rows = self._rows(X, reset=False)
        spread = float(np.sqrt(self.explained_variance_.sum() / rows.shape[1]))
        scores = np.empty((len(rows), self.n_components_), rows.dtype)
        step = max(_VALUES_AT_ONCE // rows.shape[1], 1)
        for first in range(0, len(rows), step):
            centred = rows[first : first + step] - self.mean_
            scores[first : first + step] = _least_absolute_fit(centred, self.components_, spread)
        return scores

    def inverse_transform(self, X: ArrayLike) -> NDArray[np.floating[Any]]:
        """The rows that have these coordinates."""
        validation.check_is_fitted(self)
        scores: NDArray[Any] = validation.check_array(X, dtype=_FLOATS)
        rows: NDArray[Any] = scores @ self.components_ + self.mean_
        return rows.astype(scores.dtype, copy=False)

    # scikit-learn 1.6 renamed both of these.

    def _rows(self, X: ArrayLike, reset: bool) -> NDArray[Any]:
        checks = {"reset": reset, "dtype": _FLOATS}
        rows: NDArray[Any] = (
            validation.validate_data(self, X, ensure_all_finite="allow-nan", **checks)
            if hasattr(validation, "validate_data")
            else self._validate_data(X, force_all_finite="allow-nan", **checks)
        )
        return rows

    def _more_tags(self) -> dict[str, object]:
        return {"allow_nan": True, "preserves_dtype": list(_FLOATS)}

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags


_VALUES_AT_ONCE = 1 << 15  # so that the iterations stay in the cache
_ITERATIONS = 100
_GROWTH = 1.15


def _least_absolute_fit(rows: NDArray[Any], basis: NDArray[Any], spread: float) -> NDArray[Any]:
    """Minimises |row - scores @ basis| in the l1 norm for each row, by inexact ALM.

    Only clipped errors enter the sums, so the size of an outlier does not matter.
    """
    known = ~np.isnan(rows)
    errors = np.where(known, rows, 0)
    limit = np.maximum(np.median(np.abs(errors), axis=1, keepdims=True), 3 * spread)
    scores = np.zeros((len(rows), len(basis)))
    dual = np.zeros_like(errors)
    for _ in range(_ITERATIONS):
        clipped = np.clip(errors + dual, -limit, limit) * known
        step = clipped @ basis.T
        change = step @ basis
        scores += step
        errors -= change
        dual = (clipped - change) / _GROWTH
        limit /= _GROWTH
    return scores
