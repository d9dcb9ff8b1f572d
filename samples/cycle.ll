; In LLVM 20, two of InstCombine's folds undo each other on `low_bits_if_byte` for ever. LLVM 21 has mended that.
target triple = "x86_64-unknown-linux-gnu"

define i64 @twice(i64 %level) {
  %sum = add i64 %level, %level
  ret i64 %sum
}

define i64 @low_bits_if_byte(i64 noundef %level) {
  %positive = call i64 @llvm.smax.i64(i64 %level, i64 0)
  %byte = and i64 %positive, 255
  %fits = icmp eq i64 %level, %byte
  %kept = select i1 %fits, i64 %positive, i64 0
  %bits = and i64 %kept, 7
  ret i64 %bits
}
