"""Every notebook runs from top to bottom, and is committed with its outputs."""

import re

import nbformat
import pytest
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient import NotebookClient

from tests.support import ROOT

NOTEBOOKS = sorted((ROOT / "notebooks").glob("*.ipynb"))
each_notebook = pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)


def code_cells(notebook):
    return [cell for cell in notebook.cells if cell.cell_type == "code"]


def formats(cell):
    """What a cell shows, apart from printed text. A display that fails falls back to plain text."""
    return [sorted(output.data) for output in cell.outputs if "data" in output]


@each_notebook
def test_it_runs_and_shows_what_was_committed(path, tmp_path, monkeypatch):
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path / "ipython"))
    committed, notebook = (nbformat.read(path, as_version=4) for _ in range(2))
    # With no folders of installed kernels, the only one left is this interpreter's own.
    manager = AsyncKernelManager(kernel_name="python3", kernel_spec_manager=KernelSpecManager(kernel_dirs=[]))
    client = NotebookClient(
        notebook, km=manager, timeout=300, resources={"metadata": {"path": str(tmp_path)}}
    )
    client.execute(cleanup_kc=True)
    assert list(map(formats, code_cells(notebook))) == list(map(formats, code_cells(committed)))
    assert not [
        output for cell in code_cells(notebook) for output in cell.outputs if output.output_type == "error"
    ]


@each_notebook
def test_it_is_committed_with_outputs_and_without_paths(path):
    notebook = nbformat.read(path, as_version=4)
    nbformat.validate(notebook)
    cells = code_cells(notebook)
    assert [cell.execution_count for cell in cells] == list(range(1, len(cells) + 1))
    assert any(cell.outputs for cell in cells)
    assert not re.search(r"(?<![\w.])/(home|Users|tmp|work|usr|opt|var)/", path.read_text(encoding="utf-8"))
