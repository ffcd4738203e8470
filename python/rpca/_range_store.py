import functools
import hashlib
import os
import tempfile
import zlib
from pathlib import Path

from rpca import _native
from rpca._ranges import Facts, Job, Outcome


def default_folder() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "gst-rpca", "scan")


@functools.cache
def _engine() -> str:
    """Another build may find other tracks, or pack them in another way."""
    return hashlib.sha256(Path(_native.__file__).read_bytes()).hexdigest()


class KeptRange:
    """The file for one range's results. Its name follows from all that they depend on."""

    def __init__(self, folder: Path, job: Job, facts: Facts) -> None:
        name = hashlib.sha256(repr((_engine(), job, facts.stamps)).encode()).hexdigest()[:32]
        self._path = folder / name[:2] / name[2:]
        self.has_data = False
        self.error = ""

    def is_finished(self) -> bool:
        """Whether an earlier scan left it whole. What a power cut has spoilt counts as missing."""
        try:
            self.read()
        except (FileNotFoundError, zlib.error):
            return False
        self.has_data = True
        return True

    def keep(self, outcome: Outcome) -> None:
        self.error, self.has_data = outcome.error, bool(outcome.data)
        if not outcome.data:
            return
        # The fault may be the network's and not the file's, so the next scan tries again.
        if outcome.error:
            self._path = self._path.with_suffix(".damaged")
        self._path.parent.mkdir(exist_ok=True)
        with tempfile.NamedTemporaryFile(dir=self._path.parent, delete=False) as file:
            file.write(outcome.data)
        os.replace(file.name, self._path)

    def read(self) -> bytes:
        return zlib.decompress(self._path.read_bytes())
