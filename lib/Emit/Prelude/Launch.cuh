namespace regopt {
// The same threads in smaller blocks, or the launch as written where that cannot be.
struct smaller_blocks {
  dim3 grid, block;
  bool pending;
  smaller_blocks(dim3 blocks, dim3 size, unsigned threads) : grid(blocks), block(size), pending(true) {
    const unsigned long long all = 1ull * size.x * size.y * size.z;
    if (!threads || !all || all % threads || all > 1024 || size.z > 64) return;
    unsigned left = unsigned(all / threads);
    if (split(blocks.z, size.z, left, 65535) && split(blocks.y, size.y, left, 65535) && split(blocks.x, size.x, left, 2147483647)) {
      grid = blocks;
      block = size;
    }
  }
  static bool split(unsigned &blocks, unsigned &size, unsigned &left, unsigned most) {
    unsigned by = left;
    while (left % by || size % by) --by;
    if (1ull * blocks * size > 2147483647 || blocks * by > most) return false;
    blocks *= by;
    size /= by;
    left /= by;
    return true;
  }
};
} // namespace regopt
#define REGOPT_IN_BLOCKS_OF(threads, ...) \
  for (::regopt::smaller_blocks regopt_launch(__VA_ARGS__, threads); regopt_launch.pending; regopt_launch.pending = false)
