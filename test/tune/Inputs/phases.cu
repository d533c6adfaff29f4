__device__ float dot(const float *A) { return A[0] * A[1] + A[2] * A[3]; }
__device__ float twice(const float *A) { return dot(A) - dot(A + 4); }
__device__ int depth(int N) { return N ? depth(N - 1) : 0; }

__global__ void phases(const float *In, float *Out, int N) {
  Out[0] = twice(In);
  Out[1] = sqrtf(In[0]);
  Out[2] = depth(N);
}
