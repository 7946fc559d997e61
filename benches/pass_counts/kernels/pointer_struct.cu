#include "device.h"

struct SparseMatrix {
  const int *row_starts, *columns;
  const float *values;
};

// A struct of pointers in global memory.
__global__ void multiply_sparse(const SparseMatrix *matrix, const float *vector, float *product) {
  float sum = 0;
#pragma nounroll
  for (int index = matrix->row_starts[THREAD_INDEX]; index < matrix->row_starts[THREAD_INDEX + 1]; index++)
    sum += matrix->values[index] * vector[matrix->columns[index]];
  product[THREAD_INDEX] = sum;
}
