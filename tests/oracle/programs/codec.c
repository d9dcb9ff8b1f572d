// Bit twiddling, tables, wide integers and more live values than registers.
typedef unsigned char uint8_t;
typedef unsigned uint32_t;
typedef unsigned long uint64_t;

typedef struct { uint8_t *next, *end; uint64_t bits; int count; } stream_t;
static uint32_t crc_table[256];
static const uint8_t alphabet[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
int refill(stream_t *);

static uint32_t rotate_left(uint32_t x, int by) { return x << by | x >> (32 - by); }

#define QUARTER(a, b, c, d) \
  (s[a] += s[b], s[d] = rotate_left(s[d] ^ s[a], 16), s[c] += s[d], s[b] = rotate_left(s[b] ^ s[c], 12))

void scramble(uint32_t state[16], int rounds) {
  uint32_t s[16];
  for (int i = 0; i < 16; i++) s[i] = state[i];
  while (rounds--) {
    QUARTER(0, 4, 8, 12), QUARTER(1, 5, 9, 13), QUARTER(2, 6, 10, 14), QUARTER(3, 7, 11, 15);
    QUARTER(0, 5, 10, 15), QUARTER(2, 7, 8, 13);
  }
  for (int i = 0; i < 16; i++) state[i] += s[i];
}

uint32_t checksum(const uint8_t *bytes, long n) {
  if (!crc_table[1])
    for (uint32_t i = 0; i < 256; i++) {
      uint32_t c = i;
      for (int bit = 0; bit < 4; bit++) c = c & 1 ? 0xedb88320 ^ c >> 1 : c >> 1;
      crc_table[i] = c;
    }
  uint32_t crc = ~0u;
  for (long i = 0; i < n; i++) crc = crc_table[(crc ^ bytes[i]) & 255] ^ crc >> 8;
  return __builtin_bswap32(~crc);
}

static int take(stream_t *s, int width) {
  while (s->count < width) {
    if (s->next == s->end && refill(s) < 0) return -1;
    s->bits |= (uint64_t)*s->next++ << s->count;
    s->count += 8;
  }
  int taken = s->bits & ((1u << width) - 1);
  s->bits >>= width;
  s->count -= width;
  return taken;
}

long unpack(stream_t *s, uint8_t *out, long room, int length_bits, int distance_bits, long *matches) {
  long written = 0, longest = 0;
  for (int flag; (flag = take(s, 9)) >= 0 && written < room;) {
    if (flag < 256) { out[written++] = flag; continue; }
    int length = take(s, length_bits) + 3, distance = take(s, distance_bits) + 1;
    if (distance > written || length > room - written) goto damaged;
    if (length > longest) longest = length;
    ++*matches;
    do out[written] = out[written - distance], written++; while (--length);
  }
  return written + (longest << 40);
damaged:
  s->next = s->end;
  return -2;
}

char *encode(char *out, const uint8_t *in, unsigned n) {
  for (; n >= 3; n -= 3, in += 3) {
    uint32_t group = in[0] << 16 | in[1] << 8 | in[2];
    for (int shift = 18; shift >= 0; shift -= 6) *out++ = alphabet[group >> shift & 63];
  }
  *out = 0;
  return out;
}

uint64_t fold(uint64_t a, uint64_t b) {
  unsigned __int128 product = (unsigned __int128)a * (b | 1);
  return (product >> 64 ^ product) % 1000003 + __builtin_popcountll(a) + (b ? __builtin_ctzll(b) : 64);
}
