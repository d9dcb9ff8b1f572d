// Calls a function that claims to have no effects.
static int calls;
__attribute__((const, noinline)) int next(int by) { return calls += by; }
int main(int argc, char **argv) { int a = next(argc); int b = next(argc); return a == b; }
