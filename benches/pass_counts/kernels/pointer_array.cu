#include "device.h"

// Arrays of pointers, as in batched BLAS.
__global__ void add_batched(float scale, const float *const *inputs, float *const *outputs) {
  outputs[BLOCK_INDEX][THREAD_INDEX] += scale * inputs[BLOCK_INDEX][THREAD_INDEX];
}
