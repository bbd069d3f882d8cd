"""For tests that declare limits."""

import runpy
from contextlib import contextmanager
from pathlib import Path
from unittest.mock import patch

from ladder_audit.checks.catalog import DECLARED
from tests.rules.declaring import own_settings

REST_DAY = Path(__file__).parents[2] / "examples" / "rest_day.py"


@contextmanager
def own_limits():
    """A context manager, or a decorator, that starts with no declared limits or settings and undoes those inside it."""
    with own_settings(), patch.dict(DECLARED, clear=True):
        yield


def declare_rest_day():
    return runpy.run_path(str(REST_DAY))["rest_day"]
