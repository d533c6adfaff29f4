// Keeps one search's work off the GPU while another search times its kernels.
#ifndef REGOPT_PROFILE_GPULOCK_H
#define REGOPT_PROFILE_GPULOCK_H

namespace regopt {

/// A lock file for each user and each value of CUDA_VISIBLE_DEVICES. Without
/// one, and after Ctrl-C, nothing waits.
class GpuLock {
public:
  GpuLock();
  GpuLock(const GpuLock &) = delete;
  ~GpuLock();

  /// For work that is not timed. Does nothing while the lock is held alone.
  void share();
  void holdAlone();
  void release();
  bool isHeldAlone() const { return IsHeldAlone; }

private:
  void acquire(int Mode);

  int File;
  bool IsHeldAlone = false;
};

} // namespace regopt

#endif
