"""Turns on the debug output and the source positions of Numba and Triton as a script imports them.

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
    from typing import Any

# Once -debug is on, each option set prints an `Args:` line, which opens a run.
OPTIONS = ["-debug-pass=Executions", "-debug"]
if os.environ.get("PASSTRACE_DEBUG_ONLY"):
    OPTIONS[-1] = "-debug-only=" + os.environ["PASSTRACE_DEBUG_ONLY"]
# `bisect` wants its own options in place of those.
if os.environ.get("PASSTRACE_ONLY_OPTIONS"):
    OPTIONS = os.environ["PASSTRACE_ONLY_OPTIONS"].splitlines()
MORE_OPTIONS = os.environ.get("PASSTRACE_LLVM_OPTIONS", "").split()
# These two are for llvmlite alone. Triton has its own way to dumps and positions.
REMARK_OPTIONS = os.environ.get("PASSTRACE_REMARK_OPTIONS", "").split()
DUMP_OPTIONS = os.environ.get("PASSTRACE_DUMP_OPTIONS", "").split()
FIRST_LLVM_WITH_PASS_NUMBERS = (17,)
FIRST_LLVM_WITH_PRINTED_POSITIONS = (22,)
# C++ libraries keep a string of up to this many bytes inside the string object.
SHORT_STRING_BYTES = 22


def set_llvmlite_options(binding: ModuleType) -> None:
    # These are the optimiser's only markers. With a filter on functions, they would skip the others.
    is_filtered = any(option.startswith("-filter-print-funcs") for option in DUMP_OPTIONS)
    has_numbers = binding.llvm_version_info >= FIRST_LLVM_WITH_PASS_NUMBERS and not is_filtered
    options = ["-print-pass-numbers"] if has_numbers else []
    if REMARK_OPTIONS and binding.llvm_version_info >= FIRST_LLVM_WITH_PRINTED_POSITIONS:
        options.append("-print-inst-debug-locs")
    for option in options + REMARK_OPTIONS + MORE_OPTIONS + DUMP_OPTIONS + OPTIONS:
        binding.set_option("", option)


def set_triton_options(library: ModuleType) -> None:
    """Has each operation printed with its location. Triton has no setting for that, but exports LLVM's parser."""
    import ctypes

    if os.environ.get("TRITON_LLVM_DEBUG_ONLY"):
        os.environ["TRITON_LLVM_DEBUG_ONLY"] = in_safe_order(os.environ["TRITON_LLVM_DEBUG_ONLY"])
    try:
        native = ctypes.CDLL(library.__file__)
        register_mlir_options = native._ZN4mlir27registerAsmPrinterCLOptionsEv
        parse_options = native.LLVMParseCommandLineOptions
    except (OSError, AttributeError):
        return
    register_mlir_options()
    words = [word.encode() for word in ("triton", "--mlir-print-debuginfo", *MORE_OPTIONS)]
    parse_options(len(words), (ctypes.c_char_p * len(words))(*words), b"")


def in_safe_order(debug_types: str) -> str:
    """Triton points into a vector of strings while it grows, past 3, 7, 15... items, and so loses short names.

    Here they come after the vector's last move.
    """
    names = dict.fromkeys(debug_types.split(","))
    long = [name for name in names if len(name) > SHORT_STRING_BYTES]
    short = [name for name in names if len(name) <= SHORT_STRING_BYTES]
    capacity = 3
    while capacity < max(len(long), len(short)):
        capacity = 2 * capacity + 1
    return ",".join(long + ["-" * (SHORT_STRING_BYTES + 1)] * (capacity - len(long)) + short)


def add_numba_positions(lowering: ModuleType) -> None:
    """Has Numba give each instruction of the user's functions its line.

    NUMBA_DEBUGINFO would do so too, but it also checks bounds, keeps variables alive and forbids inlining, and any
    flag changes the functions' symbols. Numba's own functions get no lines, so once inlined they have the call's.
    """
    debuginfo = lowering.debuginfo
    numba_folder = os.path.dirname(os.path.dirname(lowering.__file__ or "")) + os.sep
    initialise = lowering.BaseLower.__init__

    class LineTable(debuginfo.DIBuilder):  # type: ignore[name-defined,misc]
        def __init__(self, lower: Any, file: str) -> None:
            self.lower, self.file = lower, file
            super().__init__(module=lower.module, filepath=file, cgctx=lower.context, directives_only=True)

        def mark_variable(self, *arguments: Any, **keywords: Any) -> None:
            pass

        def mark_location(self, builder: Any, line: int) -> None:
            # A statement that Numba has inlined from another file, or made up, keeps the line before it.
            if self.lower.loc.filename == self.file:
                super().mark_location(builder, line)
            elif builder.debug_metadata is None:
                super().mark_location(builder, 0)

        def _add_location(self, line: int) -> Any:
            # Numba would say column 1, and knows none.
            return self.module.add_debug_info("DILocation", {"line": line, "scope": self.subprograms[-1]})

        def _di_subroutine_type(self, *arguments: Any) -> Any:
            return self.module.add_debug_info("DISubroutineType", {"types": self.module.add_metadata([])})

        def _di_file(self) -> Any:
            # LLVM prints the name alone, which must lead to the file from the working folder.
            folder = os.getcwd()
            name = self.filepath[len(folder) + 1 :] if self.filepath.startswith(folder + os.sep) else self.filepath
            return self.module.add_debug_info("DIFile", {"directory": folder, "filename": name})

    def initialise_with_lines(lower: Any, *arguments: Any, **keywords: Any) -> None:
        initialise(lower, *arguments, **keywords)
        if isinstance(lower.debuginfo, debuginfo.DummyDIBuilder) and type(lower.context).__name__ == "CPUContext":
            file = lower.func_ir.loc.filename
            if lower.func_ir.func_id.func_name.startswith("__numba_"):
                # Numba writes a function for each parallel loop, and copies the user's statements into it.
                files = (statement.loc.filename for block in lower.func_ir.blocks.values() for statement in block.body)
                file = next((name for name in files if os.path.isfile(name) and not name.startswith(numba_folder)), "")
            # The code that Numba generates has no file, and neither has that of `python -c` or a notebook.
            is_written = os.path.isfile(file) or lower.fndesc.modname == "__main__"
            if file and is_written and not file.startswith(numba_folder):
                lower.debuginfo = LineTable(lower, file)

    lowering.BaseLower.__init__ = initialise_with_lines


HOOKS = {
    "llvmlite.binding": set_llvmlite_options,
    "numba.core.lowering": add_numba_positions,
    "triton._C.libtriton": set_triton_options,
}


class HookFinder:
    """Lets the other finders find a module of HOOKS, and runs its hook once it has been loaded."""

    def __init__(self) -> None:
        self.is_searching = False

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        if name not in HOOKS or self.is_searching:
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

        def load_with_hook(module: ModuleType) -> None:
            load(module)
            if module.__name__ == name:
                HOOKS[name](module)

        spec.loader.exec_module = load_with_hook  # type: ignore[method-assign]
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


sys.meta_path.insert(0, HookFinder())
load_the_hidden_sitecustomize()
