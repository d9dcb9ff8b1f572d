// `scale` is vectorised. `smooth` is not: each round reads what the round before wrote.
// `describe` costs too much to be inlined into `check`.
void report(const char *what, int value);

void scale(int *restrict out, const int *in, long count) {
  for (long i = 0; i < count; i++) out[i] = in[i] * 5;
}

void smooth(int *levels, long count) {
  for (long i = 2; i < count; i++) levels[i] = (levels[i] + levels[i - 1] + levels[i - 2]) >> 2;
}

static int bits(int status, int from) { return status >> from & 7; }

void describe(int status) {
  report("input", bits(status, 0));
  report("output", bits(status, 3));
  report("clock", bits(status, 6));
  report("power", bits(status, 9));
  report("heat", bits(status, 12));
  report("fan", bits(status, 15));
  report("link", bits(status, 18));
  report("disk", bits(status, 21));
  report("memory", bits(status, 24));
  report("bus", bits(status, 27));
}

int check(int status) {
  describe(status + 1);
  return status < 0;
}
