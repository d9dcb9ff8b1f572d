// Pointer-heavy code: recursion, allocation, struct copies and atomics.
typedef unsigned long size_t;
void *malloc(size_t);
void *realloc(void *, size_t);
void free(void *);
void *memcpy(void *, const void *, size_t);
void *memset(void *, int, size_t);
int strcmp(const char *, const char *);

typedef struct node { struct node *left, *right; const char *key; int height; long payload[5]; } node_t;
typedef struct { char *bytes; size_t used, capacity; } buffer_t;
typedef struct { _Atomic int references; _Atomic(node_t *) spare; node_t *root; } tree_t;
static _Thread_local int last_error;
static size_t allocations;

static int height(const node_t *n) { return n ? n->height : 0; }

static node_t *measure(node_t *n) {
  int left = height(n->left), right = height(n->right);
  n->height = 1 + (left > right ? left : right);
  return n;
}

static node_t *rotate(node_t *n, int leftwards) {
  node_t *up = leftwards ? n->right : n->left;
  if (leftwards) n->right = up->left, up->left = n;
  else n->left = up->right, up->right = n;
  measure(n);
  return measure(up);
}

node_t *insert(node_t *n, const node_t *model) {
  if (!n) {
    if (!(n = malloc(sizeof *n))) return last_error = 12, n;
    allocations++;
    *n = *model;
    n->left = n->right = 0;
    return measure(n);
  }
  int order = strcmp(model->key, n->key);
  if (order < 0) n->left = insert(n->left, model);
  else if (order > 0) n->right = insert(n->right, model);
  int lean = height(n->right) - height(n->left);
  return lean > 1 || lean < -1 ? rotate(n, lean > 0) : measure(n);
}

static void destroy(node_t *n) {
  if (!n) return;
  node_t *right = n->right;
  destroy(n->left);
  free(n);
  destroy(right);
}

int release(tree_t *tree) {
  if (--tree->references) return last_error;
  destroy(tree->root);
  memset(tree, 0, sizeof *tree);
  return 0;
}

void recycle(tree_t *tree, node_t *n) {
  n->left = tree->spare;
  while (!__c11_atomic_compare_exchange_weak(&tree->spare, &n->left, n, __ATOMIC_RELEASE, __ATOMIC_RELAXED)) {}
}

int append(buffer_t *b, const void *bytes, size_t count) {
  if (b->capacity - b->used < count) {
    size_t capacity = b->capacity ? b->capacity : 16;
    while (capacity - b->used < count) capacity *= 2;
    char *grown = realloc(b->bytes, capacity);
    if (!grown) return -1;
    b->bytes = grown, b->capacity = capacity;
  }
  memcpy(b->bytes + b->used, bytes, count);
  b->used += count;
  return 0;
}

static void sort(long *items, int low, int high, int (*before)(long, long)) {
  while (low < high) {
    long pivot = items[low + (high - low) / 2];
    int i = low, j = high;
    do {
      while (before(items[i], pivot)) i++;
      while (before(pivot, items[j])) j--;
      if (i <= j) { long saved = items[i]; items[i++] = items[j]; items[j--] = saved; }
    } while (i <= j);
    sort(items, low, j, before);
    low = i;
  }
}

static int ascending(long a, long b) { return a < b; }
static int by_magnitude(long a, long b) { return (a < 0 ? -a : a) < (b < 0 ? -b : b); }

long median(node_t n, int signs_count) {
  if (signs_count) sort(n.payload, 0, 4, ascending);
  else sort(n.payload, 0, 4, by_magnitude);
  return n.payload[2];
}
