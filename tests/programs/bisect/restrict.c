// Copies between restrict pointers that overlap, and counts on the first byte spreading.
__attribute__((noinline)) void spread(char *restrict to, const char *restrict from, int length) {
  for (int i = 0; i < length; i++)
    to[i] = from[i];
}

int main(int argc, char **argv) {
  char bytes[16] = {7};
  spread(bytes + 1, bytes, 14 + argc);
  return bytes[15] != 7;
}
