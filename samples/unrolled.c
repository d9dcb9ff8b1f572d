// `shift` has four like statements, which SLP joins. The loop of `trace` is unrolled fully, and that of `chain` in part.
void shift(double *restrict to, const double *from) {
  to[0] = from[0] + 1;
  to[1] = from[1] + 2;
  to[2] = from[2] + 3;
  to[3] = from[3] + 4;
}

static inline __attribute__((always_inline)) long at(const long *row, int i) { return row[i]; }

long trace(const long matrix[3][3]) {
  long sum = 0;
  for (int i = 0; i < 3; i++) sum += at(matrix[i], i);
  return sum;
}

unsigned chain(const unsigned *next, unsigned link, long steps) {
  for (long i = 0; i < steps; i++) link = next[link];
  return link;
}
