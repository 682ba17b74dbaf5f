"""The first task: is the sheet of data sets sound, and is all that the fits need installed?"""

from pathlib import Path
from typing import Annotated

import typer

from txinfer.core.commands import with_settings
from txinfer.core.errors import InputError, in_image, near_names, require_extra
from txinfer.core.fanout import write_samples
from txinfer.core.samples import Sample
from txinfer.core.sheets import SheetRow, read_sheet
from txinfer.core.tables import column_key
from txinfer.pseudotime.inputs.panel import read_panel
from txinfer.pseudotime.markers import Kind
from txinfer.pseudotime.settings import Engine, FitSettings, InputSettings, OutputSettings, PanelSettings

_TABLE_COLUMNS = ("expression", "table", "h5ad")
_PANEL_COLUMNS = [*(kind.value for kind in Kind), "time", "strength"]
_OPTION_COLUMNS = [*_PANEL_COLUMNS, "layer", "scale", "blanks"]
_RESERVED = ("report.html", "run.json", "summary.tsv")


@with_settings
def check(
    sheet: Path,
    *,
    target: Annotated[Path, typer.Option("-o", help="The JSON file to write.")],
    panel: PanelSettings,
    reading: InputSettings,
    fitting: FitSettings,
    output: OutputSettings,
) -> None:
    """List each data set with its files and its own options. A row's markers replace the parameters'."""
    if not in_image():
        require_extra("pseudotime", "nutpie", "anndata", "matplotlib", "sklearn")
        if fitting.engine is Engine.STAN:
            require_extra("stan", "stan", "httpstan")
    samples: dict[str, Sample] = {}
    facts = {}
    for row in read_sheet(sheet, [*_TABLE_COLUMNS, "markers"], files_may_repeat=True):
        tables = [column for column in _TABLE_COLUMNS if column in row.files]
        if row.sample in samples or row.sample.lower() in _RESERVED:
            raise row.error(f"the name '{row.sample}' is taken", "Give each data set its own", "sample")
        if len(tables) != 1:
            raise row.error(f"'{row.sample}' needs one table", "Name it in this column", "expression")
        options = _options(row)
        has_panel = "markers" in row.files or any(kind.value in options for kind in Kind)
        if not has_panel:
            options = {
                name: ",".join(own) for name in _PANEL_COLUMNS if (own := getattr(panel, name))
            } | options
        try:
            InputSettings(scale=options.get("scale"), blanks=options.get("blanks"))  # type: ignore[arg-type]
            if "markers" not in row.files:  # that file is not staged here
                named = {name: [options[name]] for name in _PANEL_COLUMNS if name in options}
                read_panel(PanelSettings(**named, markers=None if has_panel else panel.markers))
        except InputError as error:
            raise row.error(f"for '{row.sample}'", str(error).rstrip(".")) from error
        options = {name: value for name, value in vars(reading).items() if value} | options
        copies = output.write_h5ad and row.files[tables[0]].lower().endswith(".h5ad")
        samples[row.sample] = Sample(row.sample, tables[0], [row])
        facts[row.sample] = {"options": options, "has_panel": has_panel, "write_h5ad": copies}
    write_samples(target, sheet, samples.values(), facts)


def _options(row: SheetRow) -> dict[str, str]:
    options: dict[str, str] = {}
    for column, cell in row.others.items():
        key = column_key(column)
        near = [name for name in near_names(key, [*_OPTION_COLUMNS, "markers"]) if name[:4] == key[:4]]
        if key in _OPTION_COLUMNS:
            is_label = key == "time" and "=" not in cell  # such as the hour of capture
            options |= {} if is_label or cell.lower() in ("", "na", "n/a", "-") else {key: cell}
        elif near and near[0] != "time":  # its genes would be dropped in silence
            raise row.error("this column is not read", f"Name it '{near[0]}', or remove it", column)
    return options
