define i64 @mix(i64 %a, i64 %b) {
  %sum = add i64 %a, %b
  %masked = and i64 %sum, 255
  %result = xor i64 %masked, %b
  ret i64 %result
}

; An intrinsic of another target, which BPF cannot select.
define i64 @foreign() {
  %modes = call i64 @llvm.aarch64.get.fpcr()
  ret i64 %modes
}
