#include "device.h"

static __device__ __attribute__((noinline)) void average_neighbours(float *output, const float *input) {
  output[THREAD_INDEX] = (input[THREAD_INDEX] + input[THREAD_INDEX ^ 1]) / 2;
}

// One function that is called with both global and shared memory.
__global__ void smooth(float *samples) {
  __shared__ float tile[1024];
  average_neighbours(tile, samples);
  __syncthreads();
  average_neighbours(samples, tile);
}
