"""Showing these charts in Jupyter with no network.

Altair's default renderer loads its scripts from a CDN, and writes names into a script element unescaped. JupyterLab
carries its own Vega, but too old a Vega-Lite for Altair's output. So a chart is sent compiled, with a picture for
front ends that have no Vega.
"""

from typing import Any

import altair as alt
import vl_convert

from ladder_audit.present.charts.export import VEGA_LITE

_NAME = "ladder_audit"
SIGNATURE = "Drawn by ladder-audit."  # ends each description: the one mark that Altair keeps when charts are combined


def use_unless_chosen() -> None:
    """A renderer that the user has enabled stays, and charts from elsewhere are shown as before."""
    if alt.renderers.active != "default":
        return
    default = alt.renderers.get()

    def render(spec: dict[str, Any], **options: Any) -> Any:
        return _offline(spec) if default is None or _is_ours(spec) else default(spec, **options)

    alt.renderers.register(_NAME, render)
    alt.renderers.enable(_NAME)


def _is_ours(spec: dict[str, Any]) -> bool:
    parts = (part for key in ("layer", "hconcat", "vconcat", "concat") for part in spec.get(key, ()))
    return spec.get("description", "").endswith(SIGNATURE) or any(map(_is_ours, parts))


def _offline(spec: dict[str, Any]) -> dict[str, Any]:
    vega = vl_convert.vegalite_to_vega(spec, VEGA_LITE)
    return {
        "application/vnd.vega.v5+json": vega | {"$schema": "https://vega.github.io/schema/vega/v5.json"},
        "image/png": vl_convert.vega_to_png(vega),
        "text/plain": spec.get("description", "A chart."),
    }
