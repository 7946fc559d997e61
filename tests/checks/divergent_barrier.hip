#include "gpu.h"

#ifdef FIXED
#define WHO group
#else
#define WHO thread
#endif

__global__ void under_a_branch(int *out) {
  if (WHO() < 16) {
    out[0] = 1;
    wait_for_group(); // BUG: divergent-barrier
  }
}

__global__ void after_a_return(int *out, int size) {
  int at = group() * 64 + WHO();
  if (at >= size)
    return;
  out[at] = 1;
  exchange(); // BUG: divergent-barrier
  out[at + 1] = 1;
}

__global__ void in_a_loop(int *counts) {
  for (int turn = 0; turn < smaller(counts[WHO()], 8); turn++)
    wait_for_group(); // BUG: divergent-barrier
}

__global__ void by_a_flag(int *out) {
  int is_leader = 0;
  if (WHO() == 0) {
    out[1] = 1;
    is_leader = out[2];
  }
  if (is_leader)
    wait_for_group(); // BUG: divergent-barrier
}

// None of the rest has a bug.

__global__ void reduction(int *out, int size) {
  __shared__ int tile[64], total;
  tile[thread()] = out[smaller(thread(), size)];
  for (int step = smaller(size, 32); step > 0; step /= 2) {
    wait_for_group();
    if (thread() < step)
      tile[thread()] += tile[thread() + step];
  }
  if (thread() == 0)
    total = tile[thread()];
  wait_for_group();
  if (total > 0)
    wait_for_group();
}

__global__ void with_an_assertion(int *out) {
  if (out[thread()] < 0)
    __builtin_trap();
  wait_for_group();
}
