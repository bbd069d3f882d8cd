"""Save a chart as a file, and give the report the script that draws charts with no network."""

import html
import io
import json
import os
from functools import cache
from pathlib import Path

import altair as alt
import vl_convert

from ladder_audit.errors import LadderError
from ladder_audit.files import user_path, write_file

VEGA_LITE = "v" + ".".join(alt.VEGALITE_VERSION.split(".")[:2])
_EMBEDDING = {"renderer": "svg", "actions": {"source": False, "compiled": False, "editor": False}}


class _ScriptEncoder(json.JSONEncoder):
    """JSON in which no name can close the script element that holds it."""

    def encode(self, value: object) -> str:
        return super().encode(value).replace("<", "\\u003c")


def save(chart: alt.TopLevelMixin, path: str | os.PathLike[str]) -> None:
    """Write a chart as .png, .svg, or .html that works offline.

    Args:
        chart: One of these charts, or any that you make from them.
        path: The file to write. Its ending chooses the format.

    Returns:
        Nothing.

    Example:
        >>> la.charts.save(la.charts.bump(la.replay(la.sample("dgcc"), "dgcc")), "top.svg")
    """
    path = user_path(path)
    form = check_ending(path)
    if form == ".png":
        data = as_png(chart)
    elif form == ".svg":
        data = vl_convert.vegalite_to_svg(chart.to_dict(), VEGA_LITE).encode()
    else:
        page = io.StringIO()
        chart.save(page, "html", inline=True, embed_options=dict(_EMBEDDING), json_kwds={"cls": _ScriptEncoder})
        title = html.escape(chart.to_dict().get("description", "Chart"))
        data = page.getvalue().replace("<style>", f"<title>{title}</title><style>", 1).encode()
    write_file(path, data)


def as_png(chart: alt.TopLevelMixin) -> bytes:
    return vl_convert.vegalite_to_png(chart.to_dict(), VEGA_LITE, scale=2)


def check_ending(path: Path) -> str:
    if path.suffix.lower() not in (".png", ".svg", ".html"):
        raise LadderError(f"{path}: a chart is saved as .png, .svg or .html. Give the file one of those endings.")
    return path.suffix.lower()


@cache
def library() -> str:
    """Vega, Vega-Lite and Vega-Embed as one script."""
    return vl_convert.javascript_bundle(vl_version=VEGA_LITE)  # type: ignore[call-arg]  # its stub lacks a default


def script_json(value: object) -> str:
    return json.dumps(value, separators=(",", ":"), cls=_ScriptEncoder)
