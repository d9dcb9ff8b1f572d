// Floating-point and integer loops, some of which vectorise.
typedef struct { float re, im; } complex_t;
typedef struct { double b0, b1, b2, a1, a2, z1, z2; } biquad_t;
double sqrt(double);
double cos(double);

float dot(const float *a, const float *b, int n) {
  float sum = 0;
  for (int i = 0; i < n; i++) sum += a[i] * b[i];
  return sum;
}

void mix(float *restrict out, const float *in, float gain, unsigned long n) {
  for (unsigned long i = 0; i < n; i++) out[i] += gain * in[i];
}

static inline short saturate(int value) {
  return value > 32767 ? 32767 : value < -32768 ? -32768 : value;
}

void amplify(short *samples, int n, int gain) {
  for (int i = 0; i < n; i++) samples[i] = saturate(samples[i] * gain >> 8);
}

void filter(biquad_t *f, float *samples, int n) {
  while (n-- > 0) {
    double in = *samples, out = in * f->b0 + f->z1;
    f->z1 = in * f->b1 - out * f->a1 + f->z2;
    f->z2 = in * f->b2 - out * f->a2;
    *samples++ = out;
  }
}

static complex_t times(complex_t a, complex_t b) {
  return (complex_t){a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}

void butterflies(complex_t *data, const complex_t *twiddles, int half, int stride) {
  for (int k = 0; k < half; k++) {
    complex_t t = times(data[k + half], twiddles[k * stride]);
    data[k + half] = (complex_t){data[k].re - t.re, data[k].im - t.im};
    data[k].re += t.re;
    data[k].im += t.im;
  }
}

int peak(const double *levels, int n, double *rms) {
  int best = -1;
  double energy = 0, highest = -1e30;
  for (int i = 0; i < n; i++) {
    energy += levels[i] * levels[i];
    if (levels[i] > highest) highest = levels[i], best = i;
  }
  if (rms) *rms = n ? sqrt(energy / n) : 0;
  return best;
}

void window(float *taps, unsigned n) {
  for (unsigned i = 0; i < n; i++) taps[i] = 0.54 - 0.46 * cos(6.283185307 * i / (n - 1));
}

void transform(double out[restrict 4], const double m[4][4], const double v[4]) {
  for (int row = 0; row < 4; row++) {
    out[row] = 0;
    for (int column = 0; column < 4; column++) out[row] += m[column][row] * v[column];
  }
}

void clear_and_shift(int *history, int *scratch, int n) {
  for (int i = 0; i < n; i++) scratch[i] = 0;
  for (int i = 0; i + 1 < n; i++) history[i] = history[i + 1];
}
