// What the HIP and CUDA headers would give.
#define __global__ __attribute__((global))
#define __device__ __attribute__((device))
#define __shared__ __attribute__((shared))

#ifdef __AMDGCN__
static __device__ inline int thread() { return __builtin_amdgcn_workitem_id_x(); }
static __device__ inline int group() { return __builtin_amdgcn_workgroup_id_x(); }
#define wait_for_group __builtin_amdgcn_s_barrier
#else
static __device__ inline int thread() { return __nvvm_read_ptx_sreg_tid_x(); }
static __device__ inline int group() { return __nvvm_read_ptx_sreg_ctaid_x(); }
#define wait_for_group __syncthreads
#endif

__device__ int smaller(int a, int b);
__device__ void exchange();
