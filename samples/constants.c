// A pair of vectors is an array constant in the IR, which AArch64 promotes to a global.
typedef int lanes __attribute__((vector_size(16)));
typedef struct { lanes low, high; } palette;

int paint(palette colours, int shade);

int paint_twice(int shade) {
  const palette greys = {{0, 32, 64, 96}, {128, 160, 192, 224}};
  int painted = paint(greys, shade);
  return painted > 0 ? paint(greys, painted * 8) : painted;
}

unsigned count_above(const unsigned char *pixels, unsigned count, unsigned char limit) {
  unsigned above = 0;
  while (count--) above += *pixels++ > limit;
  return above;
}
