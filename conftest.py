"""Let pytest collect test_*.hy, and explain failed assertions there as it does in Python."""

import sys
from types import ModuleType

import hy
import pytest
from _pytest.assertion.rewrite import rewrite_asserts
from hy.compiler import hy_compile


class HyModule(pytest.Module):
    def _getobj(self):
        name = ".".join(self.path.relative_to(self.config.rootpath).with_suffix("").parts)
        file = str(self.path)
        module = sys.modules[name] = ModuleType(name)
        module.__file__ = file
        source = self.path.read_text(encoding="utf-8")
        tree = hy_compile(hy.read_many(source, filename=file), module)
        rewrite_asserts(tree, source.encode(), file, self.config)
        exec(compile(tree, file, "exec", dont_inherit=True), vars(module))
        return module


def pytest_collect_file(file_path, parent):
    if file_path.suffix == ".hy" and file_path.name.startswith("test_"):
        return HyModule.from_parent(parent, path=file_path)
    return None


@pytest.fixture(autouse=True)
def screen_of_100_columns(monkeypatch):
    """Reports wrap to the terminal, so give every test the same one."""
    monkeypatch.setenv("COLUMNS", "100")
