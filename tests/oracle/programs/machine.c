// A byte-code interpreter: switches, indirect calls, varargs, unions and globals.
#include <stdarg.h>

enum kind { NIL, INTEGER, REAL, TEXT };
typedef struct { enum kind kind; union { long i; double r; const char *s; }; } value_t;
typedef struct machine {
  value_t stack[64], *top;
  const unsigned char *pc;
  int (*natives[8])(struct machine *, int);
  unsigned tracing : 1, depth : 7;
  char message[80];
} machine_t;

int vsnprintf(char *, unsigned long, const char *, va_list);
_Noreturn void leave(machine_t *);
double strtod(const char *, char **);
unsigned long steps;

static _Noreturn void fail(machine_t *m, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(m->message, sizeof m->message, format, arguments);
  va_end(arguments);
  leave(m);
}

static const char *kind_name(enum kind kind) {
  switch (kind) {
  case NIL: return "nil";
  case INTEGER: return "integer";
  case REAL: return "real";
  case TEXT: return "text";
  }
  return "?";
}

static void push(machine_t *m, value_t v) {
  if (__builtin_expect(m->top == m->stack + 64, 0)) fail(m, "stack overflow");
  *m->top++ = v;
}

double to_real(machine_t *m, const value_t *v) {
  char *end;
  if (v->kind == REAL) return v->r;
  if (v->kind == INTEGER) return v->i;
  if (v->kind == TEXT) {
    double parsed = strtod(v->s, &end);
    if (!*end) return parsed;
  }
  fail(m, "%s is no number", kind_name(v->kind));
}

void push_all(machine_t *m, const char *kinds, ...) {
  va_list arguments;
  va_start(arguments, kinds);
  for (; *kinds; kinds++)
    if (*kinds == 'i') push(m, (value_t){INTEGER, .i = va_arg(arguments, int)});
    else if (*kinds == 'r') push(m, (value_t){REAL, .r = va_arg(arguments, double)});
    else push(m, (value_t){NIL});
  va_end(arguments);
}

long execute(machine_t *m) {
  for (;; steps++) {
    unsigned op = *m->pc++;
    value_t *a = m->top - 2, *b = m->top - 1;
    switch (op >> 3) {
    case 0: return b->i;
    case 1: push(m, (value_t){INTEGER, .i = (signed char)*m->pc++}); break;
    case 2:
      if (a->kind == INTEGER && b->kind == INTEGER && !__builtin_add_overflow(a->i, b->i, &a->i)) m->top--;
      else *a = (value_t){REAL, .r = to_real(m, a) + to_real(m, --m->top)};
      break;
    case 3:
      if (!b->i) fail(m, "division of %ld by zero", a->i);
      a->i = op & 1 ? a->i % b->i : a->i / b->i;
      m->top--;
      break;
    case 4: m->pc += (--m->top)->i ? (short)(m->pc[0] | m->pc[1] << 8) : 2; break;
    case 5:
      if (++m->depth > 100 || m->natives[op & 7](m, m->tracing)) fail(m, "call failed");
      m->depth--;
      break;
    case 7: { value_t saved = *a; *a = *b; *b = saved; break; }
    default: fail(m, "bad opcode %#x", op);
    }
  }
}
