#!/usr/bin/env python3
"""Make an LLVM source tree record who prints each byte of its -debug output.

Usage: instrument.py LLVM_PROJECT_DIR

With LLVM_DEBUG_TRUTH=FILE set and stderr redirected to a regular file, the built
tools append one tab-separated event to FILE on entering and leaving each debug
macro and each pass. Their stderr is unchanged, and so are all source line numbers.

    S offset debug-type file line function     a debug macro starts
    s offset                                   it ends
    P offset pass-name ir-function             a pass starts
    p offset                                   it ends
"""

import re
import sys
from pathlib import Path

DECLARATIONS = (
    "void truthSite(const char *, const char *, int, const char *); "
    "void truthPass(const char *, unsigned long, const char *, unsigned long); "
    "void truthLeave(char); "
    "struct TruthSite { TruthSite(const char *T, const char *F, int L, const char *N) "
    "{ truthSite(T, F, L, N); } ~TruthSite() { truthLeave('s'); } }; "
    "struct TruthPass { template <class A, class B> TruthPass(const A &P, const B &F) "
    "{ truthPass(P.data(), P.size(), F.data(), F.size()); } ~TruthPass() { truthLeave('p'); } };"
)

SITE = "::llvm::TruthSite TruthSite_({}, __FILE__, __LINE__, __func__);"

RECORDER = r"""
#include <cstdio>
#include <cstdlib>
#include <unistd.h>
static FILE *truthFile() {
  static FILE *F = getenv("LLVM_DEBUG_TRUTH") ? fopen(getenv("LLVM_DEBUG_TRUTH"), "w") : nullptr;
  return F;
}
static long truthOffset() { return lseek(2, 0, SEEK_CUR); }
void llvm::truthSite(const char *T, const char *File, int Line, const char *Fn) {
  if (FILE *F = truthFile())
    fprintf(F, "S\t%ld\t%s\t%s\t%d\t%s\n", truthOffset(), T, File, Line, Fn);
}
void llvm::truthPass(const char *P, unsigned long PN, const char *Fn, unsigned long FN) {
  if (FILE *F = truthFile())
    fprintf(F, "P\t%ld\t%.*s\t%.*s\n", truthOffset(), (int)PN, P, (int)FN, Fn ? Fn : "");
}
void llvm::truthLeave(char Kind) {
  if (FILE *F = truthFile()) {
    fprintf(F, "%c\t%ld\n", Kind, truthOffset());
    fflush(F);
  }
}
"""

NEW_PM_CALLBACKS = (
    "PIC.registerBeforeNonSkippedPassCallback([](StringRef P, Any IR) { std::string N; "
    "if (auto *F = llvm::any_cast<const Function *>(&IR)) N = (*F)->getName().str(); "
    "else if (auto *L = llvm::any_cast<const Loop *>(&IR)) N = (*L)->getHeader()->getParent()->getName().str(); "
    "else if (auto *C = llvm::any_cast<const LazyCallGraph::SCC *>(&IR)) "
    "{ if ((*C)->size() == 1) N = (*C)->begin()->getName().str(); } "
    "truthPass(P.data(), P.size(), N.data(), N.size()); }); "
    "PIC.registerAfterPassCallback([](StringRef, Any, const PreservedAnalyses &) { truthLeave('p'); }); "
    "PIC.registerAfterPassInvalidatedCallback([](StringRef, const PreservedAnalyses &) { truthLeave('p'); }); "
)


def append_to(path: Path, anchor: str, addition: str) -> None:
    text = path.read_text()
    if text.count(anchor) != 1:
        sys.exit(f"{path}: expected exactly one {anchor!r}")
    path.write_text(text.replace(anchor, f"{anchor} {addition}"))


def instrument_ldbg(header: Path) -> None:
    """LDBG and LDBG_OS, of LLVM 22 and later. Both take their type and level in either order."""
    if not header.exists() or "ldbgIsCurrentDebugType" not in header.read_text():
        return
    either_order = ("StringRef T, int", "int, StringRef T")
    type_of = " ".join(f"static std::string truthType({order}) {{ return T.str(); }}" for order in either_order)
    append_to(header, "raw_ldbg_ostream final : public raw_ostream {", f"public: {type_of} private:")
    site = SITE.format("::llvm::impl::raw_ldbg_ostream::truthType(TYPE_OR_LEVEL, LEVEL_OR_TYPE).c_str()")
    append_to(header, "       _c; _c = false)  ", f"for ({site} _c; _c = false)")
    append_to(header, "ldbgIsCurrentDebugType(TYPE_OR_LEVEL, LEVEL_OR_TYPE)) {", site)


def main() -> None:
    llvm = Path(sys.argv[1]) / "llvm"
    header = llvm / "include/llvm/Support/Debug.h"
    append_to(header, "class raw_ostream;", DECLARATIONS)
    arguments = "TYPE, 1" if "isCurrentDebugType(TYPE, 1)" in header.read_text() else "TYPE"
    append_to(header, f"::llvm::isCurrentDebugType({arguments})) {{", SITE.format("TYPE"))
    instrument_ldbg(header.with_name("DebugLog.h"))
    with (llvm / "lib/Support/Debug.cpp").open("a") as source:
        source.write(RECORDER)
    isel = llvm / "lib/CodeGen/SelectionDAG/SelectionDAGISel.cpp"
    if "ISEL_DUMP(" in isel.read_text():
        append_to(isel, "&& MatchFilterFuncName))) {", SITE.format("DEBUG_TYPE"))

    legacy = llvm / "lib/IR/LegacyPassManager.cpp"
    append_to(legacy, "PassManagerPrettyStackEntry X(FP, F);", "TruthPass T_(FP->getPassName(), F.getName());")
    append_to(legacy, "PassManagerPrettyStackEntry X(MP, M);", "TruthPass T_(MP->getPassName(), StringRef());")
    append_to(
        llvm / "lib/Analysis/LoopPass.cpp",
        "PassManagerPrettyStackEntry X(P, *CurrentLoop->getHeader());",
        "TruthPass T_(P->getPassName(), F.getName());",
    )
    callbacks = NEW_PM_CALLBACKS
    if "assert(Value && any_isa" in (llvm / "include/llvm/ADT/Any.h").read_text():  # older casts abort on a mismatch
        callbacks = re.sub(r"llvm::any_cast(<.*?>)\(&IR\)", r"any_isa\1(IR) ? \g<0> : nullptr", callbacks)
    append_to(llvm / "lib/Passes/StandardInstrumentations.cpp", "  PrintPass.registerCallbacks(PIC);", callbacks)


if __name__ == "__main__":
    main()
