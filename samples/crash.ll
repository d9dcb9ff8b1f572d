; `digest` uses an SSE 4.2 instruction, which the default processor does not have.
target triple = "x86_64-unknown-linux-gnu"

define i32 @seed(i32 %length) {
  %seed = xor i32 %length, -1
  ret i32 %seed
}

define i32 @digest(i32 %state, ptr %word) {
  %value = load i32, ptr %word
  %next = call i32 @llvm.x86.sse42.crc32.32.32(i32 %state, i32 %value)
  ret i32 %next
}
