// Counts up until the index overflows.
__attribute__((noinline)) int steps(int most) {
  int count = 0;
  for (int i = 0x7ffffff0; i >= 0 && count < most; i++)
    count++;
  return count;
}

int main(void) { return steps(1000) != 16; }
