// Loads, stores and locals that LICM, GVN, DSE and SROA remove or keep.

void observe(int *);

void accumulate(int *restrict total, const int *values, int n, int scale) {
  for (int i = 0; i < n; i++)
    *total += values[i] * (scale + 3);
}

int reread(int *a, int *b) {
  int first = *a;
  *b = 0;
  return first + *a;
}

void overwrite(int *a, float *between) {
  *a = 1;
  *between = 2;
  *a = 3;
}

int peek(int *a, int *b) {
  *a = 1;
  int seen = *b;
  *a = 2;
  return seen;
}

int either(int *a, int *b, int flag) {
  int first = *a;
  if (flag)
    *b = first + 1;
  return first * *a;
}

static void reset(int *counter) { *counter = 0; }

int escape(void) {
  int shown = 1, inlined;
  reset(&inlined);
  observe(&shown);
  return shown + inlined;
}
