"""Turn into text the cells that the workbook library would give as blanks: errors, uncomputed formulas, ods times."""

import io
import re
import zipfile

UNCOMPUTED = "#UNCOMPUTED!"
_XLSX_CELL = re.compile(
    rb"<((?:\w+:)?)c( [^<>]*)(?<!/)>(<\1f\b[^<>]*(?:/>|>[^<]*</\1f>))?(?:<\1v ?/>|<\1v>([^<]*)</\1v>)?</\1c>"
)
_ODS_CELL = re.compile(rb"<table:table-cell( [^<>]*?)(?:/>|>(<text:p>[^<]*</text:p>)?</table:table-cell>)")
_ODS_TIME = re.compile(rb'office:time-value="PT(\d+)H(\d+)M(\d+)[.\d]*S"')


def with_cells_as_text(archive: zipfile.ZipFile) -> bytes:
    """The same workbook, with those cells written again."""
    members = {name: archive.read(name) for name in archive.namelist()}
    # A program that cannot compute formulas may store 0 for each, and ask for them to be computed on opening.
    unset = (b"", b"0") if re.search(rb'fullCalcOnLoad="(1|true)"', members.get("xl/workbook.xml", b"")) else (b"",)
    with zipfile.ZipFile(mended := io.BytesIO(), "w") as copy:
        for name, content in members.items():
            if name == "content.xml":
                copy.writestr(name, _ODS_CELL.sub(_ods_cell, content))
            elif name.startswith("xl/worksheets/") and re.search(rb'<(\w+:)?f\b| t="e"', content):
                copy.writestr(name, _XLSX_CELL.sub(lambda cell: _xlsx_cell(cell, unset), content))
            else:
                copy.writestr(name, content)
    return mended.getvalue()


def _xlsx_cell(cell: re.Match[bytes], unset: tuple[bytes, ...]) -> bytes:
    prefix, attributes, formula, value = cell.groups(b"")
    if formula and value in unset and not re.search(rb' t="(str|b)"', attributes):  # text may rightly be empty
        value = UNCOMPUTED.encode()
    elif b' t="e"' not in attributes:
        return cell[0]
    attributes = re.sub(rb' t="\w+"', b"", attributes)
    return b'<%bc%b t="str"><%bv>%b</%bv></%bc>' % (prefix, attributes, prefix, value, prefix, prefix)


def _ods_cell(cell: re.Match[bytes]) -> bytes:
    attributes, shown = cell.groups(b"")
    if time := _ODS_TIME.search(attributes):
        shown = b"<text:p>%02d:%02d:%02d</text:p>" % tuple(map(int, time.groups()))
    elif b"table:formula=" in attributes and b"value-type=" not in attributes and not shown:
        shown = b"<text:p>%b</text:p>" % UNCOMPUTED.encode()
    elif b'value-type="error"' not in attributes:
        return cell[0]
    layout = b"".join(re.findall(rb' table:number-[\w-]+="\d+"', attributes))
    return b'<table:table-cell%b office:value-type="string">%b</table:table-cell>' % (layout, shown)
