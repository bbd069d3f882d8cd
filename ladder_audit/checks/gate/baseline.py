"""The findings of an earlier audit, which are no longer news."""

import json
import os
from pathlib import Path

from ladder_audit.checks.definition import Severity
from ladder_audit.checks.record import SCHEMA_VERSION
from ladder_audit.errors import LadderError

_REMEDY = "Make one with: ladder-audit audit LOG --format json -o FILE"


def read_baseline(file: str | os.PathLike[str]) -> dict[str, Severity]:
    """The severity that each id had. What was only waived is left out, or its waiver could never expire."""
    path = Path(file)
    try:
        record = json.loads(path.read_bytes())  # as bytes, since PowerShell redirects in UTF-16
        if record["schema_version"] > SCHEMA_VERSION:
            raise LadderError(f"{path}: the baseline is from a newer release. Upgrade ladder-audit.")
        waived = {waiver["id"] for waiver in record.get("gate", {}).get("waived", [])}
        return {one["id"]: Severity(one["severity"]) for one in record["findings"] if one["id"] not in waived}
    except OSError as error:
        raise LadderError(f"{path}: the baseline cannot be read ({error.strerror}). {_REMEDY}") from error
    except LadderError:
        raise
    except (AttributeError, KeyError, RecursionError, TypeError, ValueError) as error:
        raise LadderError(f"{path}: this is not the JSON of an audit, so it cannot be a baseline. {_REMEDY}") from error
