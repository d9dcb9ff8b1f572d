// Reads an int after it was written as a float.
__attribute__((noinline)) int bits(int *whole, float *real) {
  *whole = 1;
  *real = 0.0f;
  return *whole;
}

int main(void) {
  int cell;
  return bits(&cell, (float *)&cell) != 0;
}
