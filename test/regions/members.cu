// A call in a member function passes the members that it uses in registers.
// RUN: %S/Inputs/same-results.sh %t %s
// RUN: not grep warning %t/log
// RUN: not grep '\.local' %t/regopt.ptx
// RUN: ptxas -arch=sm_90 -v %t/regopt.ptx -o %t/regopt.cubin 2>&1 | not grep -E '[1-9][0-9]* bytes stack'
// RUN: FileCheck %s < %t/regopt.ptx
// The same holds for a saved file, whose calls take the whole object.
// RUN: regopt rewrite %s -o %t/saved.cu -- -arch=sm_90 -fmad=false
// RUN: nvcc -arch=sm_90 -fmad=false -ptx -I %S %t/saved.cu -o %t/saved.ptx
// RUN: regopt-random run %t/saved.ptx | sort | diff %t/plain.out -
// RUN: not grep '\.local' %t/saved.ptx
#include "Inputs/kernel.cuh"

// A pointer keeps its address space.
// CHECK: .func{{.*}}region_atILi[[@LINE+8]]E
// CHECK: ld.global
struct Scale {
  const unsigned *data;
  unsigned factor, unused[40], offset;
  __device__ unsigned sum(unsigned n) const {
    unsigned total = 0;
    for (unsigned i = 0; i < n; ++i) {
#pragma regopt begin boundary(call)
      total += data[i] * factor + this->offset + sizeof(decltype(unused));
#pragma regopt end
    }
    return total;
  }
};
KERNEL(reads) {
  PROLOGUE;
  out[0] = Scale{in, x, {}, salt}.sum(x % 5);
}

// It counts its copies, as the views of libraries do.
class View {
  unsigned *data, stride, copies = 0;

public:
  __host__ __device__ View(unsigned *data, unsigned stride) : data(data), stride(stride) {}
  __host__ __device__ View(const View &other) : data(other.data), stride(other.stride), copies(other.copies + 1) {}
  __device__ unsigned &operator()(int i) const { return data[i * stride]; }
  __device__ unsigned generation() const { return copies; }
};
template <class T> struct Base {
  T inherited;
  __device__ Base(T value) : inherited(value), secret(3) {}
  __device__ unsigned revealed() const { return secret; }

private:
  signed char secret;
};
struct Inner { short low; unsigned taps[2]; };
template <class T> struct Functor : Base<T> {
  View view;
  Inner inner;
  __device__ const Inner &part() const { return inner; }
  __device__ unsigned twice() const { return 2 * part().taps[1]; }
  __device__ void operator()(int i) const {
#pragma regopt begin boundary(call)
    const View &same = view;
    same(i) += this->inherited + inner.low + twice() + view.generation();
#pragma regopt end
#pragma regopt begin boundary(call)
    if constexpr (sizeof(T) == 1) view(1) += this->revealed();
    else view(1) += inner.taps[0];
#pragma regopt end
  }
};
template <class F> struct Driver {
  F held;
  __device__ const F &functor() const { return held; }
  __device__ void run() const { functor()(0); }
};
template <class F> __device__ void each(F *f) { (*f)(1); }
KERNEL(functors) {
  PROLOGUE;
  const Driver<Functor<char>> narrow{{char(x), {out, 2}, {short(x), {x, salt}}}};
  narrow.run();
  Functor<unsigned long long> wide{x, {out + 1, 1}, {5, {salt, x}}};
  each(&wide);
}

struct Stream {
  unsigned state, history[2];
  unsigned low : 5, high : 9;
  mutable unsigned reads;
  unsigned &log;
  __device__ unsigned next() { return state = state * 69069 + 1; }
  __device__ unsigned draw(unsigned &sum, unsigned n) {
    for (; n; --n) {
#pragma regopt begin boundary(call)
      history[1] = history[0];
      history[0] = next();
      if (state % 7 == 0) return 1;
#pragma regopt begin boundary(call)
      sum += ++state;
#pragma regopt end
      if (state % 5 == 0) break;
#pragma regopt end
    }
#pragma regopt begin boundary(call)
    low += high;
    log += low;
#pragma regopt end
    return 2;
  }
  __device__ unsigned peek() const {
#pragma regopt begin boundary(call)
    return state + ++reads;
#pragma regopt end
  }
};
KERNEL(writes) {
  PROLOGUE;
  Stream stream{x, {1, 2}, x, salt, 0, out[3]};
  out[0] = stream.draw(out[1], 4);
  out[0] += stream.peek();
  out[2] = stream.state + stream.history[0] * 3 + stream.history[1] + stream.low + stream.high + stream.reads;
}

struct Captor {
  unsigned a, b;
  __device__ void byPointer(unsigned *out) {
    auto add = [this, out](unsigned by) {
#pragma regopt begin boundary(call)
      *out += a += b * by;
#pragma regopt end
    };
    add(2);
    add(3);
  }
  __device__ void byCopy(unsigned *out) const {
    auto add = [=, *this](unsigned by) {
#pragma regopt begin boundary(call)
      *out += a + b * by;
#pragma regopt end
    };
    [=] { add(7); }();
  }
};
KERNEL(lambdas) {
  PROLOGUE;
  Captor captor{x, salt};
  captor.byPointer(out);
  captor.byCopy(out + 1);
  out[2] = captor.a;
}
