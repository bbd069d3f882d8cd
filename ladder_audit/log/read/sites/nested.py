"""Reach into a JSON record."""

from typing import Any


def get(value: Any, *path: str) -> Any:
    """None if any key on the path is missing."""
    for key in path:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def other_fields(record: dict[str, Any], *translated: str) -> dict[str, Any]:
    return {key: value for key, value in record.items() if key not in translated and not isinstance(value, list)}
