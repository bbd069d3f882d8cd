import polars as pl

from ladder_audit.present.tables import aligned


def test_columns_line_up_by_their_width_on_a_screen():
    frame = pl.DataFrame({"player": ["李小龍王", "Rene\u0301", None], "rating": [1500.25, 7.0, 12.5]})
    assert aligned(frame, "  ").split("\n") == [
        "  player    rating",
        "  李小龍王  1500.2",
        "  Rene\u0301         7.0",
        "              12.5",
    ]
