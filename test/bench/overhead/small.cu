// The least that nvcc can be asked to compile: the tool's fixed cost shows.
__global__ void smooth(const float *In, float *Out) {
  const int I = blockIdx.x * blockDim.x + threadIdx.x;
  float Sum = 0;
#pragma regopt begin
  for (int Offset = 0; Offset < 8; ++Offset)
    Sum += In[I + Offset];
#pragma regopt end
  Out[I] = Sum / 8;
}
