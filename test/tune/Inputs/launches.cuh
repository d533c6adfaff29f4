__global__ void declared(int *p);
