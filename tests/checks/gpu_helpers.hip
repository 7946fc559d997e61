#include "gpu.h"

__device__ int smaller(int a, int b) { return a < b ? a : b; }
__device__ void exchange() { wait_for_group(); }
