__global__ void k(float *p) {
  float x = p[0] * p[1];
  // MARKER
  x += p[2];
  // END_MARKER
  p[3] = x;
}

#pragma regopt kernel maxregs(40)
__global__ void capped(float *p) { *p = 1; }
