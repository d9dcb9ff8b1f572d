; GlobalISel for AArch64 has no rule for the counter, and no libcall for this maximum.
target triple = "aarch64-linux-gnu"

define i64 @ticks() {
  %now = call i64 @llvm.readsteadycounter()
  ret i64 %now
}

define fp128 @larger(fp128 %a, fp128 %b) {
  %larger = call fp128 @llvm.maximum.f128(fp128 %a, fp128 %b)
  ret fp128 %larger
}

define i8 @twice(i8 %n) {
  %twice = add i8 %n, %n
  ret i8 %twice
}
