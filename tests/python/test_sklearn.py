from collections.abc import Callable
from typing import Any

import numpy as np
import pytest
from sklearn.decomposition import PCA
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

from rpca.sklearn import RobustPCA


@parametrize_with_checks([RobustPCA()])  # type: ignore[misc]
def test_estimator_checks(estimator: RobustPCA, check: Callable[[Any], None]) -> None:
    check(estimator)


@pytest.mark.parametrize("outlier", [60, -9999])
def test_outliers_move_neither_the_components_nor_new_rows(outlier: float) -> None:
    random = np.random.default_rng(1)
    clean = 25 + random.normal(size=(600, 3)) @ random.normal(size=(3, 40))
    dirty = np.where(random.random(clean.shape) < 0.02, outlier, clean)
    dirty[random.random(clean.shape) < 0.1] = np.nan

    robust = RobustPCA().fit(dirty[:500])
    ideal = PCA(3).fit(clean[:500])
    assert robust.n_components_ == 3
    np.testing.assert_allclose(abs(robust.components_), abs(ideal.components_), atol=0.01)
    np.testing.assert_allclose(robust.explained_variance_, ideal.explained_variance_, rtol=0.01)
    cleaned = robust.inverse_transform(robust.transform(dirty[500:]))
    np.testing.assert_allclose(cleaned, clean[500:], atol=0.05)


def test_it_names_its_columns_in_a_pipeline() -> None:
    data = np.random.default_rng(1).normal(size=(20, 6))
    pipeline = make_pipeline(RobustPCA(2, sparse_weight=2, options={"refits": 1}))
    assert pipeline.fit_transform(data).shape == (20, 2)
    assert list(pipeline.get_feature_names_out()) == ["robustpca0", "robustpca1"]
    with pytest.raises(ValueError, match="from 1 to 6"):
        RobustPCA(7).fit(data)
