"""Background subtraction, tracking and robust PCA.

BackgroundSubtractor    takes the place of cv2.createBackgroundSubtractorMOG2()
plate                   one picture of the empty scene
decompose               an array as a low-rank and a sparse part
sklearn.RobustPCA       the same as a scikit-learn transformer
scan                    the events and tracks of an archive, on local cores or on Dask
"""

from rpca import _native
from rpca._decompose import Decomposition, decompose
from rpca._plate import plate
from rpca._scan import Recording, scan
from rpca._subtractor import BackgroundSubtractor, Split

__version__: str = _native.version

__all__ = [
    "BackgroundSubtractor",
    "Decomposition",
    "Recording",
    "Split",
    "decompose",
    "plate",
    "scan",
]
