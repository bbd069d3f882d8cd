"""Where the presets, samples and notebooks that come with the package are."""

from pathlib import Path

from ladder_audit.errors import LadderError

_PACKAGE = Path(__file__).parent
PRESETS = _PACKAGE / "rules" / "presets"


def preset_names() -> list[str]:
    return sorted(path.stem for path in PRESETS.glob("*.toml"))


def folder(name: str) -> Path:
    """`sample_data` or `notebooks`. A wheel has them inside the package, and a checkout has them beside it."""
    for root in (_PACKAGE, _PACKAGE.parent):
        if (root / name).is_dir():
            return root / name
    raise LadderError(f"{_PACKAGE / name} is missing. Install ladder-audit again.")


def is_bundled(path: Path) -> bool:
    """Whether it is one of the samples, or in one."""
    return path.resolve().is_relative_to(folder("sample_data").resolve())
