// Finds lines by counting their ends in each stretch of the block, and then writing them out.
#include "gpumr/cuda/algorithms.hpp"
#include "gpumr/cuda/finder.hpp"
#include "gpumr/cuda/launch.cuh"
#include "gpumr/kernels/rounding.hpp"

namespace gpumr::gpu {
namespace {

constexpr std::uint32_t kStretchBytes = 32;

// A bit for each byte of the stretch at which a line ends: a CR, or an LF that follows none.
GPUMR_DEVICE unsigned line_ends(const char* text, std::uint32_t size, std::size_t stretch) {
  const std::size_t begin = stretch * kStretchBytes;
  if (begin >= size) return 0;
  const auto* halves = reinterpret_cast<const uint4*>(text + begin);
  const uint4 low = halves[0];
  const uint4 high = halves[1];
  const unsigned returns = match_bytes<'\r'>(low) | match_bytes<'\r'>(high) << 16;
  const unsigned feeds = match_bytes<'\n'>(low) | match_bytes<'\n'>(high) << 16;
  const unsigned after_return = returns << 1 | (begin > 0 && text[begin - 1] == '\r' ? 1U : 0U);
  const unsigned ends = returns | (feeds & ~after_return);
  return size - begin < kStretchBytes ? ends & ((1U << (size - begin)) - 1) : ends;
}

DeviceArray<std::uint32_t> line_bounds(Stream& stream, const char* text, std::uint32_t size) {
  const std::size_t stretches = divide_up(size, kStretchBytes);
  const DeviceArray<std::uint32_t> counts(stream, stretches + 1);
  std::uint32_t* before = counts.data();
  for_each_index(stream, counts.size(), [=] __device__(std::size_t stretch) {
    before[stretch] = __popc(line_ends(text, size, stretch));
  });
  exclusive_sum(stream, before, counts.size());

  DeviceArray<std::uint32_t> found(stream, 2 * std::size_t{stream.read(before + stretches)} + 1);
  std::uint32_t* bounds = found.data();
  for_each_index(stream, stretches, [=] __device__(std::size_t stretch) {
    if (stretch == 0) bounds[0] = 0;
    std::uint32_t* out = bounds + 2 * std::size_t{before[stretch]} + 1;
    for (unsigned ends = line_ends(text, size, stretch); ends != 0; ends &= ends - 1) {
      const auto end = static_cast<std::uint32_t>(stretch * kStretchBytes + __ffs(ends) - 1);
      *out++ = end;
      *out++ = end + (text[end] == '\r' && text[end + 1] == '\n' ? 2 : 1);
    }
  });
  return found;
}

class LineFinder final : public DeviceFinder {
 public:
  explicit LineFinder(Stream& stream) : stream_(stream) {}

  // Two bounds for each byte, if all lines are empty, and the counts.
  std::size_t scratch_per_byte() const override { return 2 * sizeof(std::uint32_t) + 1; }

  void find(const DeviceBlock& block,
            const std::function<void(const DeviceSpans&)>& take) override {
    const DeviceArray<std::uint32_t> bounds = line_bounds(stream_, block.text, block.size);
    take({block.text, bounds.data(), bounds.size() / 2});
  }

 private:
  Stream& stream_;
};

}  // namespace

std::unique_ptr<DeviceFinder> make_line_finder(Stream& stream) {
  return std::make_unique<LineFinder>(stream);
}

}  // namespace gpumr::gpu
