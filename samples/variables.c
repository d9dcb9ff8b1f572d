// `score` keeps more named values across its calls than any target has callee-saved registers.
long probe(long row, long column);
long threshold(void);

long score(const long *table, long rows, long columns, long shift) {
  long north = table[0], south = table[1], east = table[2], west = table[3];
  long near = table[4], far = table[5], low = table[6], high = table[7];
  long warm = table[8], cold = table[9], wet = table[10], dry = table[11];
  long floor = threshold();
  long total = 0;
  for (long row = 0; row < rows; row++) {
    for (long column = 0; column < columns; column++) {
      long value = probe(row, column);
      total += (value * north ^ south) + (value & east) * west;
      total ^= (value * near ^ far) + (value & low) * high;
      // Only `shift * 77` lives through the loops. It may take over the register of `shift`.
      total += value ^ shift * 77;
    }
    long edge = probe(row, -1);
    total += (edge * warm ^ cold) + (edge & wet) * dry;
  }
  return total < floor ? floor : total;
}
