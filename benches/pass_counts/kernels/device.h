// What the kernels need of CUDA and HIP, so that they compile as either with no toolkit.
#define __global__ __attribute__((global))
#define __device__ __attribute__((device))
#define __shared__ __attribute__((shared))

#ifdef __AMDGCN__
#define THREAD_INDEX __builtin_amdgcn_workitem_id_x()
#define BLOCK_INDEX __builtin_amdgcn_workgroup_id_x()
#define __syncthreads __builtin_amdgcn_s_barrier
#else
#define THREAD_INDEX __nvvm_read_ptx_sreg_tid_x()
#define BLOCK_INDEX __nvvm_read_ptx_sreg_ctaid_x()
#endif
