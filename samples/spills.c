// Only `blend` spills: it keeps more values across a call than x86-64 has callee-saved registers.
long sample(long position);

long clamp(long value, long low, long high) {
  return value < low ? low : value > high ? high : value;
}

#ifdef WITH_MIDPOINT
long midpoint(long a, long b) { return a + (b - a) / 2; }
#endif

long blend(const long *weights, long count, long step) {
  long red = weights[0], green = weights[1], blue = weights[2], alpha = weights[3];
  long total = 0, peak = 0;
  for (long position = 0; position < count; position += step) {
    long value = sample(position);
    total += (value * red ^ green) + (value & blue) * alpha;
    peak |= value;
  }
  return total - peak;
}

int length(const char *text) {
  int count = 0;
  while (*text > ' ') text++, count++;
  return count;
}
