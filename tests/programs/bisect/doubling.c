// Counts on signed overflow to end a loop.
__attribute__((noinline)) int count(int start) {
  int steps = 0;
  for (int i = start; i > 0; i += i)
    if (++steps > 100)
      break;
  return steps;
}

int main(int argc, char **argv) { return count(argc) != 31; }
