// `weigh` saves registers around calls that do not touch them, which BOLT's frame optimiser looks for.
__attribute__((noinline)) long twist(long value) { return value * 3 + (value >> 2); }

__attribute__((noinline)) long weigh(long a, long b, long c) {
  volatile long kept = a, unread = b;
  long first = twist(kept);
  if (first > c) return first + kept;
  return twist(b) + kept + c;
}

int main(int count, char **arguments) { return weigh(count, arguments[0][0], 7) & 1; }
