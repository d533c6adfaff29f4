// REQUIRES: chromium, nvdisasm
// RUN: rm -rf %t && mkdir %t
// RUN: regopt report %s --format html -o %t/page.html -- -arch=sm_90
// RUN: not grep -E '<link|<script src|url\(|@import|https?://' %t/page.html
// RUN: cat %S/Inputs/drive.html >> %t/page.html
// RUN: chromium --headless --disable-gpu --no-first-run --disable-background-networking \
// RUN:   --disable-component-update --disable-sync --user-data-dir=%t/profile \
// RUN:   $(test $(id -u) = 0 && echo --no-sandbox) --dump-dom file://%t/page.html \
// RUN:   | FileCheck %s --match-full-lines
#include "Inputs/heavy.cuh"

// CHECK:      rows: spilling wide small
// CHECK-NEXT: open: spilling sm_90
// CHECK-NEXT: descending: wide spilling small
// CHECK-NEXT: ascending: small spilling wide
// CHECK-NEXT: open: wide sm_90
// CHECK-NEXT: region: [[#@LINE+8]] [[#@LINE+9]] [[#@LINE+10]]
// CHECK-NEXT: comment: // &lt;/td&gt;&lt;img src=x&gt;&lt;script&gt;injected = 1&lt;/script&gt;
// CHECK-NEXT: the peak has the longest bar: true
// CHECK-NEXT: the kernel is on the curve: true
// CHECK-NEXT: filtered: small
// CHECK-NEXT: injected: 0
// CHECK-NEXT: fetched: 0
__global__ void wide(float *p, int n) {
#pragma regopt begin name(work)
  p[0] = heavy<100>(p, n);
#pragma regopt end
  // </td><img src=x><script>injected = 1</script>
  p[1] = 1;
}

__global__ void __launch_bounds__(1024, 2) spilling(float *p, int n) {
  *p = heavy<40>(p, n);
}

__global__ void small(float *p) { *p = 0; }
