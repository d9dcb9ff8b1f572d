"""Turns on the debug output of llvmlite's LLVM as soon as a script imports it.

`passtrace run` puts this file first on PYTHONPATH, so Python loads it before the script.
"""

from __future__ import annotations

import importlib
import os
import sys

# Importing typing and importlib.abc would slow the start of every Python.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from importlib.machinery import ModuleSpec
    from types import ModuleType

BINDING = "llvmlite.binding"
# Once -debug is on, each option set prints an `Args:` line, which opens a run.
OPTIONS = ["-debug-pass=Executions", "-debug"]
if os.environ.get("PASSTRACE_DEBUG_ONLY"):
    OPTIONS[-1] = "-debug-only=" + os.environ["PASSTRACE_DEBUG_ONLY"]


class BindingFinder:
    """Lets the other finders find the binding, and sets the options once it has been loaded."""

    def __init__(self) -> None:
        self.is_searching = False

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        if name != BINDING or self.is_searching:
            return None
        from importlib.util import find_spec

        self.is_searching = True
        try:
            spec = find_spec(name)
        finally:
            self.is_searching = False
        if spec is None or spec.loader is None:
            return None
        load = spec.loader.exec_module

        def load_with_options(module: ModuleType) -> None:
            load(module)
            if module.__name__ == BINDING:
                for option in OPTIONS:
                    module.set_option("", option)

        spec.loader.exec_module = load_with_options  # type: ignore[method-assign]
        return spec


def load_the_hidden_sitecustomize() -> None:
    """A distribution or the user may have a file of this name too."""
    folder = os.path.dirname(os.path.abspath(__file__))
    sys.path[:] = [entry for entry in sys.path if os.path.abspath(entry) != folder]
    this = sys.modules.pop(__name__)
    try:
        importlib.import_module(__name__)
    except ModuleNotFoundError as error:
        if error.name != __name__:
            raise
    finally:
        sys.modules.setdefault(__name__, this)


sys.meta_path.insert(0, BindingFinder())
load_the_hidden_sitecustomize()
