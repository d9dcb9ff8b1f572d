// Scanning and formatting text: branches, early exits, library calls and arrays on the stack.
typedef unsigned long size_t;
size_t strlen(const char *);
int memcmp(const void *, const void *, size_t);
char *strchr(const char *, int);
int printf(const char *, ...);

typedef struct { const char *start; int length, line; enum { END, WORD, NUMBER, STRING, SIGN } kind; } token_t;
static int verbose, line = 1;

static int is_digit(int c) { return c >= '0' && c <= '9'; }
static int is_letter(int c) { return (c | 32) >= 'a' && (c | 32) <= 'z' || c == '_'; }

token_t scan(const char **cursor) {
  const char *p = *cursor;
  for (; *p == ' ' || *p == '\t' || *p == '\n' || *p == '\r'; p++) line += *p == '\n';
  token_t token = {p, 0, line, END};
  if (is_digit(*p)) {
    for (token.kind = NUMBER; is_digit(*p) || *p == '.';) p++;
  } else if (is_letter(*p)) {
    for (token.kind = WORD; is_letter(*p) || is_digit(*p);) p++;
  } else if (*p == '"') {
    for (token.kind = STRING, p++; *p && *p++ != '"';)
      if (p[-1] == '\\' && *p) p++;
  } else if (*p) {
    token.kind = SIGN;
    p += strchr("<>=!", *p) && p[1] == '=' ? 2 : 1;
  }
  token.length = p - token.start;
  *cursor = p;
  if (verbose) printf("%d: %.*s\n", line, token.length, token.start);
  return token;
}

int matches(const char *glob, const char *name) {
  switch (*glob) {
  case 0: return !*name;
  case '*':
    do if (matches(glob + 1, name)) return 1; while (*name++);
    return 0;
  case '?': return *name && matches(glob + 1, name + 1);
  case '\\': glob++; // Falls through to the escaped character.
  default: return *glob == *name && matches(glob + 1, name + 1);
  }
}

int edit_distance(const char *a, const char *b) {
  int n = strlen(b), row[n + 1];
  for (int j = 0; j <= n; j++) row[j] = j;
  for (; *a; a++) {
    int diagonal = row[0]++;
    for (int j = 1; j <= n; j++) {
      int best = diagonal + (*a != b[j - 1]);
      diagonal = row[j];
      if (row[j] + 1 < best) best = row[j] + 1;
      row[j] = row[j - 1] + 1 < best ? row[j - 1] + 1 : best;
    }
  }
  return row[n];
}

static char *decimal(char *end, long value) {
  unsigned long rest = value < 0 ? -value : value;
  *--end = 0;
  do *--end = '0' + rest % 10; while (rest /= 10);
  if (value < 0) *--end = '-';
  return end;
}

int main(int count, char **arguments) {
  char digits[24];
  long words = 0;
  for (int i = 1; i < count; i++) {
    const char *cursor = arguments[i];
    if (strlen(cursor) == 9 && !memcmp(cursor, "--verbose", 9)) { verbose = 1; continue; }
    for (token_t token; (token = scan(&cursor)).kind != END;) words += token.kind == WORD;
  }
  printf("%s\n", decimal(digits + sizeof digits, words));
  return !words;
}
