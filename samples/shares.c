/* A division by a constant, and more values across a call than x86-64 has registers for. */

void report(long value);

unsigned weekly(unsigned days, unsigned bonus) {
  unsigned weeks = days / 7;
  return weeks + bonus * 8;
}

long settle(const long *account, long rate, long fee) {
  long interest = account[0] * rate;
  long charged = account[1] + fee;
  long flagged = account[2] ^ rate;
  long refund = account[3] - fee;
  long merged = account[4] | rate;
  long masked = account[5] & fee;
  long scaled = account[6] << 3;
  report(rate);
  report(interest);
  report(charged);
  report(flagged);
  report(refund);
  report(merged);
  report(masked);
  report(scaled);
  return interest + scaled;
}
