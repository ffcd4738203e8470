import os
import subprocess
from collections.abc import Callable

import pytest


@pytest.fixture(scope="session")
def command() -> Callable[..., str]:
    """Runs `rpca` with these arguments, and returns its standard output."""

    def run(*arguments: object) -> str:
        line = [os.environ.get("RPCA_COMMAND", "rpca"), *map(str, arguments)]
        return subprocess.run(line, stdout=subprocess.PIPE, text=True, check=True).stdout

    return run
