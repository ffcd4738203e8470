"""MOG2's parameters in this engine's terms."""

import abc
import math
from collections.abc import Callable
from typing import Any

_USUAL_VAR_THRESHOLD = 16
# The engine's tolerances halve three times over the range of `sensitivity`, and MOG2's threshold
# is the square of a tolerance.
_HALVINGS = 2 * 3


def to_sensitivity(var_threshold: float) -> float:
    if not var_threshold >= 0:
        raise ValueError(f"varThreshold is {var_threshold}, but must be 0 or more")
    ratio = max(var_threshold / _USUAL_VAR_THRESHOLD, 1e-9)
    return min(max(0.5 - math.log2(ratio) / _HALVINGS, 0), 1)


def to_history(frames: float, frame_rate: float) -> float | None:
    """As in MOG2, 0 or less stands for the default."""
    return frames / frame_rate if frames > 0 and frame_rate > 0 else None


def _idle(
    name: str, default: float
) -> tuple[Callable[["Mog2Methods"], float], Callable[["Mog2Methods", float], None]]:
    def getter(self: "Mog2Methods") -> float:
        return self._idle_values.get(name, default)

    def setter(self: "Mog2Methods", value: float) -> None:
        self._idle_values[name] = value

    getter.__doc__ = setter.__doc__ = f"{name} is kept for MOG2's scripts, and has no effect here."
    return getter, setter


class Mog2Methods(abc.ABC):
    """The getters and setters that scripts call on MOG2."""

    frame_rate: float

    def __init__(self) -> None:
        self._idle_values: dict[str, float] = {}

    @property
    @abc.abstractmethod
    def options(self) -> dict[str, Any]: ...

    @abc.abstractmethod
    def adjust(self, **options: object) -> None: ...

    def getHistory(self) -> int:
        """The option `history`, in frames."""
        return round(float(self.options["history"]) * self.frame_rate)

    def setHistory(self, history: int) -> None:
        """Sets the option `history`, in frames. A new value starts the learning afresh."""
        self.adjust(history=to_history(history, self.frame_rate))

    def getVarThreshold(self) -> float:
        """The option `sensitivity` on MOG2's scale: 128 for 0, 16 for 0.5, and 2 for 1."""
        ratio = math.pow(2, _HALVINGS * (0.5 - self.options["sensitivity"]))
        return round(_USUAL_VAR_THRESHOLD * ratio, 9)

    def setVarThreshold(self, varThreshold: float) -> None:
        """Sets the option `sensitivity` on MOG2's scale."""
        self.adjust(sensitivity=to_sensitivity(varThreshold))

    def getDetectShadows(self) -> bool:
        """Whether shadows are told from objects, and left out of the mask."""
        return not self.options["shadows"]

    def setDetectShadows(self, detectShadows: bool) -> None:
        """With False, shadows count as foreground, as they do in MOG2."""
        self.adjust(shadows=not detectShadows)

    def getDefaultName(self) -> str:
        """As cv2.Algorithm has it."""
        return "BackgroundSubtractor_RPCA"

    def empty(self) -> bool:
        """False, as for MOG2."""
        return False

    getBackgroundRatio, setBackgroundRatio = _idle("BackgroundRatio", 0.9)
    getComplexityReductionThreshold, setComplexityReductionThreshold = _idle(
        "ComplexityReductionThreshold", 0.05
    )
    getNMixtures, setNMixtures = _idle("NMixtures", 5)
    getShadowThreshold, setShadowThreshold = _idle("ShadowThreshold", 0.5)
    getShadowValue, setShadowValue = _idle("ShadowValue", 127)
    getVarInit, setVarInit = _idle("VarInit", 15.0)
    getVarMax, setVarMax = _idle("VarMax", 75.0)
    getVarMin, setVarMin = _idle("VarMin", 4.0)
    getVarThresholdGen, setVarThresholdGen = _idle("VarThresholdGen", 9.0)
