// A call uses `*this` in place wherever a copy of a member could be told from it.
// RUN: %S/Inputs/same-results.sh %t %s
// RUN: grep '^\.func.*on_stand_in' %t/regopt.ptx > %t/copied
// RUN: not grep -v harmless %t/copied
#include "Inputs/kernel.cuh"
#define CALL(...) _Pragma("regopt begin boundary(call)") __VA_ARGS__ _Pragma("regopt end")
// Each kernel has a class of its own, so that each hazard is judged alone.
#define OBJECT(parameters, ...) \
  struct Object { unsigned n; __device__ unsigned run parameters { unsigned got; __VA_ARGS__ return got; } }

KERNEL(harmless) {
  PROLOGUE;
  OBJECT((unsigned *other), CALL(*other += 5; got = ++n;));
  out[0] = Object{x}.run(out + 1);
}
KERNEL(acrossBarrier) {
  PROLOGUE;
  OBJECT((bool first), CALL(if (first) n = 5; __syncthreads(); got = n;));
  __shared__ Object object;
  out[0] = x + object.run(thread == 7);
}
KERNEL(inGlobalMemory) {
  PROLOGUE;
  OBJECT((unsigned *same) const, CALL(*same = 5; got = n;));
  out[1] = x + reinterpret_cast<Object *>(out)->run(out);
}
KERNEL(pointerArgument) {
  PROLOGUE;
  OBJECT((unsigned *same) const, CALL(*same += 5; got = n;));
  Object object{x};
  out[0] = object.run(&object.n);
}
template <class T> __device__ unsigned relay(T &object, const unsigned &same) { return object.run(same); }
KERNEL(referenceFromAbove) {
  PROLOGUE;
  OBJECT((const unsigned &same), CALL(n += 5; got = same;));
  Object object{x};
  const unsigned &alias = object.n;
  out[0] = relay(object, alias);
}
KERNEL(itself) {
  PROLOGUE;
  OBJECT((Object &other), CALL(n += 5; got = other.n;));
  Object object{x};
  out[0] = object.run(object);
}
KERNEL(earlierAlias) {
  PROLOGUE;
  OBJECT((), unsigned &same = n; CALL(same += 5; got = n;));
  out[0] = Object{x}.run();
}
KERNEL(laterAlias) {
  PROLOGUE;
  OBJECT((), unsigned *same; CALL(same = &n;) n += 5; got = *same;);
  out[0] = Object{x}.run();
}
KERNEL(aliasBetweenCalls) {
  PROLOGUE;
  OBJECT((), CALL(unsigned &same = n; using T = int; same += 5; got = n;) got += T(););
  out[0] = Object{x}.run();
}
KERNEL(storedAddress) {
  PROLOGUE;
  struct Slot { unsigned *at; };
  OBJECT((Slot slot) const, CALL(*slot.at += 5; got = n;));
  Object object{x};
  out[0] = object.run({&object.n});
}
KERNEL(comparedAddress) {
  PROLOGUE;
  OBJECT((const unsigned *same) const, CALL(got = same == &n;));
  const Object object{x};
  out[0] = object.run(&object.n);
}
KERNEL(closure) {
  PROLOGUE;
  OBJECT((), auto step = [this] { n += 5; }; CALL(step(); got = n;));
  out[0] = Object{x}.run();
}
KERNEL(closureArgument) {
  PROLOGUE;
  OBJECT((), [&](unsigned &same) { CALL(same += 5; got = n;) }(n););
  out[0] = Object{x}.run();
}
struct Calling {
  unsigned n;
  template <class F> __device__ unsigned run(F step) const { CALL(step(); return n;) }
};
KERNEL(callback) {
  PROLOGUE;
  Calling object{x};
  out[0] = object.run([&] { object.n += 5; });
}
KERNEL(capturedPointer) {
  PROLOGUE;
  OBJECT((unsigned *same) const, CALL(*same = 5; got = n;));
  out[1] = x + [out, object = (const Object *)out] { return object->run(out); }();
}
KERNEL(aimedAnew) {
  PROLOGUE;
  OBJECT((unsigned *same) const, CALL(*same = 5; got = n;));
  Object own{x}, *object = &own;
  if (x & 1) object = (Object *)out;
  out[1] = object->run(out);
}
KERNEL(selfPointer) {
  PROLOGUE;
  struct Object {
    unsigned n, *at = &n;
    __device__ unsigned run() { CALL(*at += 5; return n;) }
  } object{x};
  out[0] = object.run();
}
KERNEL(constructed) {
  PROLOGUE;
  struct Object {
    unsigned n, got;
    __device__ unsigned run(unsigned &same) const { CALL(same += 5; return n;) }
    __device__ Object(unsigned x) : n(x), got(run(n)) {}
  };
  const Object object(x);
  out[0] = object.got;
}
KERNEL(mutableInConstant) {
  PROLOGUE;
  struct Object {
    mutable unsigned n;
    __device__ unsigned run(unsigned &same) const { CALL(same += 5; return n;) }
  };
  const Object object{x};
  out[0] = object.run(object.n);
}
template <class Whole> struct Mixin {
  unsigned own;
  __device__ unsigned run() const { CALL(return own + static_cast<const Whole *>(this)->n;) }
};
struct Mixed : Mixin<Mixed> { unsigned n; };
KERNEL(derived) {
  PROLOGUE;
  out[0] = Mixed{{1}, x}.run();
}
KERNEL(neighbour) {
  PROLOGUE;
  OBJECT(() const, CALL(got = this[1].n;));
  const Object objects[] = {{1}, {x}};
  out[0] = objects[0].run();
}
KERNEL(volatileMember) {
  PROLOGUE;
  struct Object {
    volatile unsigned n;
    __device__ unsigned run() { CALL(return n + n;) }
  };
  out[0] = Object{x}.run();
}
KERNEL(throughPointer) {
  PROLOGUE;
  OBJECT((unsigned *same) const, CALL(*same += 5; got = n;));
  Object object{x};
  auto method = &Object::run;
  out[0] = object.run(out + 1) + (object.*method)(&object.n);
}
