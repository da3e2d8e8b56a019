from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

NOTEBOOKS = sorted((Path(__file__).resolve().parents[1] / "notebooks").glob("*.ipynb"))


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_a_notebook_runs_at_the_smoke_budget_and_draws(path, workplace_of_tables):
    notebook = nbformat.read(path, 4)
    (settings,) = (cell for cell in notebook.cells if 'BUDGET = "laptop"' in cell.source)
    settings.source = settings.source.replace('BUDGET = "laptop"', 'BUDGET = "smoke"')
    NotebookClient(notebook, timeout=600, resources={"metadata": {"path": workplace_of_tables}}).execute()
    assert any("image/png" in output.get("data", {}) for cell in notebook.cells for output in cell.get("outputs", []))
