// `reduce` is called with two constant operations, so it is cloned for each.
static int add(int a, int b) { return a + b; }
static int larger(int a, int b) { return a > b ? a : b; }

__attribute__((noinline))
static int reduce(const int *items, int count, int (*operation)(int, int)) {
  int result = items[0];
  for (int i = 1; i < count; i++) result = operation(result, items[i]);
  return result;
}

int sum_less_largest(const int *items, int count) {
  return reduce(items, count, add) - reduce(items, count, larger);
}
