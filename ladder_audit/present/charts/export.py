"""Charts as files, and the parts of a page that draws them with no network."""

import html
import json
import os
from functools import cache
from pathlib import Path
from typing import Any

import altair as alt
import vl_convert

from ladder_audit.errors import LadderError

_VEGA_LITE = "v" + ".".join(alt.VEGALITE_VERSION.split(".")[:2])
_PAGE = """<!doctype html>
<html lang="en"><head><meta charset="utf-8"><title>{title}</title><link rel="icon" href="data:,"></head>
<body><div id="chart"></div>
<script>{library}</script>
<script>
vegaEmbed("#chart", {spec}, {{renderer: "svg", actions: {{source: false, compiled: false, editor: false}}}});
</script>
</body></html>
"""


def save(chart: alt.TopLevelMixin, path: str | os.PathLike[str]) -> None:
    """Write a chart as .png, .svg, or .html that works offline."""
    path = Path(path)
    form = check_ending(path)
    spec = chart.to_dict()
    if form == ".png":
        data = vl_convert.vegalite_to_png(spec, _VEGA_LITE, scale=2)
    elif form == ".svg":
        data = vl_convert.vegalite_to_svg(spec, _VEGA_LITE).encode()
    else:
        title = html.escape(spec.get("description", "Chart"))
        data = _PAGE.format(title=title, library=library(), spec=script_json(spec)).encode()
    write(path, data)


def check_ending(path: Path) -> str:
    if path.suffix.lower() not in (".png", ".svg", ".html"):
        raise LadderError(f"{path}: a chart is saved as .png, .svg or .html. Give the file one of those endings.")
    return path.suffix.lower()


def write(path: Path, data: bytes) -> None:
    try:
        path.write_bytes(data)
    except OSError as error:
        raise LadderError(f"{path}: cannot be written ({error.strerror}). Choose another place.") from error


@cache
def library() -> str:
    """Vega, Vega-Lite and Vega-Embed as one script."""
    return vl_convert.javascript_bundle(vl_version=_VEGA_LITE)  # type: ignore[call-arg]  # its stub lacks a default


def script_json(value: object) -> str:
    """JSON in which no name can close the script element that holds it."""
    return json.dumps(value, separators=(",", ":")).replace("<", "\\u003c")


def compiled(spec: dict[str, Any]) -> dict[str, Any]:
    return vl_convert.vegalite_to_vega(spec, _VEGA_LITE)
