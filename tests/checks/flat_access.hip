#include "gpu.h"

__global__ void either_space(int *out, int is_local) {
  __shared__ int tile[64];
  tile[thread()] = out[0];
#ifdef FIXED
  int *place = is_local ? out + 64 : out;
#else
  int *place = is_local ? tile : out;
#endif
  place[thread()] = 1; // BUG: flat-access
  out[1] = tile[0];
}

__global__ void from_an_integer(int *out, long address) {
#ifdef FIXED
  int *place = out + address;
#else
  int *place = (int *)address;
#endif
  *place = 1; // BUG: flat-access
}

// It has no bug.
static __device__ __attribute__((noinline)) void bump(int *place) { *place += 1; }

__global__ void through_a_callee(int *out) {
  bump(out);
  bump(out + thread());
}
