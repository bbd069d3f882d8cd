"""For tests that declare settings."""

from unittest.mock import patch

from ladder_audit.rules.settings.model import DECLARED


def own_settings():
    """A context manager, or a decorator, that starts with no declared settings and undoes those declared inside it."""
    return patch.dict(DECLARED, clear=True)
