define i32 @divide(i32 %x) {
  %quotient = sdiv i32 %x, 7
  ret i32 %quotient
}

define i32 @scale(i32 %x) {
  %product = mul i32 %x, 8
  ret i32 %product
}
