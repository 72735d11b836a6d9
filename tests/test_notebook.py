"""The example notebook runs in a Jupyter kernel."""

import json
import os
import sysconfig
from pathlib import Path

import pytest

NOTEBOOK = Path(__file__).parent.parent / "examples" / "notebook.ipynb"


@pytest.mark.slow
@pytest.mark.usefixtures("compiled")
def test_notebook(tmp_path, monkeypatch):
    import nbclient
    import nbformat

    # Without the user's own settings and kernels, the kernel is this Python.
    for name in ("IPYTHONDIR", "JUPYTER_DATA_DIR"):
        monkeypatch.setenv(name, str(tmp_path))
    # JupySQL's module is `sql`, which our folder of that name hides if the checkout comes first.
    monkeypatch.setenv("PYTHONPATH", sysconfig.get_path("purelib"), prepend=os.pathsep)
    notebook = nbformat.read(NOTEBOOK, as_version=4)
    nbclient.execute(notebook, cwd=str(tmp_path))
    shown = {
        cell.source.partition("(")[0]: json.dumps(cell.outputs)
        for cell in notebook.cells
        if cell.cell_type == "code"
    }
    for chart, text in {
        "excess": "1. TOILET TISSUE",
        "bundles": "+ BABY WIPES",
        "rules": "1. BABY DIAPERS",
        "windows": "1. FLUID MILK WHITE ONLY + SOFT DRINKS",
    }.items():
        assert "vega-lite" in shown[f"duckhui.charts.{chart}"]
        assert text in shown[f"duckhui.charts.{chart}"]
