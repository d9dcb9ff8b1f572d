struct counter {
  int size;
};

static int triple(int x) { return 3 * x; }

void fill(struct counter *c, int *out) {
  for (int i = 0; i < c->size; i++)
    out[i] = triple(i);
}

float sum(const float *a, int n) {
  float total = 0;
  for (int i = 0; i < n; i++)
    total += a[i];
  return total;
}
