// A result stands at the line that causes it, and each instantiation and target
// has a fingerprint of its own.
// REQUIRES: jq, nvdisasm
// DEFINE: %{flags} = -gencode arch=compute_80,code=sm_80 -gencode arch=compute_90,code=sm_90
// RUN: rm -f %t.json && cd %S && regopt check %s --baseline %t.json --update -- %{flags}
// RUN: not regopt check %s --baseline %t.json --format sarif -- %{flags} -DWORSE > %t.sarif
// RUN: jq -r '.runs[0].results[] | .locations[0].physicalLocation as $at | "\(.ruleId) \($at.artifactLocation.uri):\($at.region.startLine)"' %t.sarif \
// RUN:   | sort | uniq -c | FileCheck %s
// RUN: jq -e '[.runs[0].results[].partialFingerprints.primaryLocationLineHash] | length > 4 and length == (unique | length)' %t.sarif

template <class T> __global__ void grows(T *p, int n) {
  int old[64] = {};
  for (int i = 0; i < n; ++i) old[(int)p[i]] += 1;
  *p = old[threadIdx.x];
#ifdef WORSE
  int fresh[8] = {};
  // CHECK: 4 local-memory sarif.cu:[[#@LINE+1]]
  for (int i = 0; i < n; ++i) fresh[(int)p[i + n]] += 1;
  p[1] = fresh[blockIdx.x] + old[blockIdx.y];
#endif
}
template __global__ void grows(int *, int);
template __global__ void grows(float *, int);

__global__ void widens(volatile float *p) {
#ifdef WORSE
  float v[48];
  // CHECK: 2 registers sarif.cu:{{3[0-4]$}}
#pragma unroll
  for (int i = 0; i < 48; ++i)
    v[i] = p[i + threadIdx.x];
#pragma unroll
  for (int i = 0; i < 48; ++i)
    p[i + threadIdx.x] = v[47 - i];
#endif
}
