#include "helpers.h"

#include <stdio.h>

int tally, best;
static int last;

// An optimiser removes these stores itself.
int overwritten(int n) {
  int result;
#ifndef FIXED
  result = identity(n); // BUG at -O0: unread-store
#endif
  result = identity(n + 1);
  return result;
}

int at_the_end(int n) {
  int left = n;
  puts(left ? "some" : "none");
  left -= 1; // BUG at -O0: unread-store
#ifdef FIXED
  n = left;
#endif
  return n;
}

static void remember(int n) {
  last = n + 1; // BUG at -O0: unread-store
}

// No optimiser of one file can know that no other reads this.
void count(int n) {
  best = n * 2; // BUG: unread-store
}

// None of these is a bug.
int on_one_path(int n, int unused) {
  int result = 0, limit = -1;
  char *text = NULL;
  if (n)
    result = 1;
  text = shared;
  limit = identity(n);
  return result + limit + (text != NULL);
}

int main(int argc, char **argv) {
  remember(argc);
  count(argc);
  tally = overwritten(argc) + at_the_end(argc) + on_one_path(argc, 0);
#ifdef FIXED
  tally += best + last;
#endif
  return tally;
}
