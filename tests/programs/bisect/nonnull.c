// Passes null to a function that is declared to take none.
__attribute__((nonnull, noinline)) int is_missing(int *cell) {
  int *copy = cell;
  return copy == 0;
}

int main(void) {
  int *volatile cell = 0;
  return !is_missing(cell);
}
