// The text is divided into cells, and a thread looks for a cut in each. It rewrites the fragment
// that starts there into room of its own, with the help of its warp if the fragment is long. Then
// the results are packed together.
#include <type_traits>

#include "gpumr/cuda/algorithms.hpp"
#include "gpumr/cuda/launch.cuh"
#include "gpumr/cuda/text/device_pass.hpp"
#include "gpumr/cuda/text/warp_scan.cuh"
#include "gpumr/host/base/error.hpp"
#include "gpumr/kernels/rounding.hpp"

namespace gpumr::gpu {
namespace {

// A dozen words: enough to pay for finding the cut, and few enough that the cells of all resident
// threads fit the first-level cache. Both sizes are estimates, not measurements.
constexpr std::size_t kCellBytes = 64;
// Past this, a warp is faster on one fragment after another than its lanes are side by side.
constexpr std::size_t kLongFragmentBytes = 256;

// Fragments are joined again before the next step sees them, so they need not end with a token.
struct FoldCharacters : FoldCase {
  template <class Scan>
  GPUMR_HD std::size_t next_cut(Text text, std::size_t from, std::size_t limit) const {
    return Scan::first_where(from, limit, [&](std::size_t at) {
      const std::size_t start = character_start(text, at);
      return start == at || start + decode_utf8(text, start).bytes <= at;
    });
  }
};

// The Chinese segmenters update their scratch at every character, so lanes cannot run them as one.
template <class OnePass>
constexpr bool kWarpsHelp = !std::is_same_v<OnePass, Segmenting<IkSegmenter>> &&
                            !std::is_same_v<OnePass, Segmenting<JiebaSegmenter>> &&
                            !std::is_same_v<OnePass, FoldCharacters>;

struct Fragment {
  std::uint32_t start = 0;
  std::uint32_t size = 0;  // 0 for a cell with no cut
};

struct DeviceTally {
  unsigned lines[kLineKinds];
  unsigned fault;
};

struct Workspace {
  char* scratch;
  char* room;
  std::uint32_t* starts;  // of each cell's fragment
  std::uint64_t* sizes;   // of what was made of it
  DeviceTally* totals;
};

// The whole warp calls it, for adjacent cells.
template <class OnePass>
GPUMR_DEVICE Fragment fragment_in(const OnePass& pass, Text text, std::size_t cell) {
  const Text own = text.substr(cell * kCellBytes, kCellBytes);
  const auto limit = static_cast<std::uint32_t>(own.end() - text.data());
  std::uint32_t cut = cell == 0 ? 0 : limit;
  if (cell > 0 && !own.empty()) {
    cut = pass.template next_cut<ByteScan>(text, cell * kCellBytes, limit);
  }
  const unsigned with_cut = __ballot_sync(kWholeWarp, cut < limit);
  if (with_cut == 0) return {};

  std::uint32_t last_end = __shfl_sync(kWholeWarp, limit, kWarpLanes - 1);
  if (last_end < text.size()) {
    last_end = pass.template next_cut<WarpScan>(text, last_end, text.size());
  }
  const unsigned later = with_cut >> lane_index() >> 1;
  const std::uint32_t next_cut = __shfl_sync(kWholeWarp, cut, lane_index() + __ffs(later));
  if (cut == limit) return {};
  return {cut, (later != 0 ? next_cut : last_end) - cut};
}

// Returns the size of what it made.
template <class Scan, class OnePass>
GPUMR_DEVICE std::uint64_t run_on(const OnePass& pass, Text text, Fragment fragment,
                                  const Workspace& space, Tally& tally) {
  char* const out = space.room + fragment.start * pass.output_per_byte();
  char* const scratch = space.scratch + OnePass::scratch_bytes(fragment.start);
  const Text piece(text.data() + fragment.start, fragment.size);
  return pass.template run<Scan>(piece, scratch, out, tally) - out;
}

// The whole warp calls it, so that one lane in 32 touches the counters that all threads share.
GPUMR_DEVICE void add_tally(const Tally& tally, DeviceTally& totals) {
  if (tally.fault != Fault::none) atomicMax(&totals.fault, static_cast<unsigned>(tally.fault));
  for (int kind = 0; kind < kLineKinds; ++kind) {
    if (!__any_sync(kWholeWarp, tally.lines[kind] != 0)) continue;
    const unsigned lines = warp_inclusive_sum(tally.lines[kind]);
    if (lane_index() == kWarpLanes - 1) atomicAdd(&totals.lines[kind], lines);
  }
}

template <class OnePass>
__global__ void __launch_bounds__(256) rewrite_kernel(const OnePass* __restrict__ pass, Text text,
                                                      std::size_t cells, Workspace space) {
  if (grid_thread() - lane_index() >= cells) return;
  Tally tally;
  for (std::size_t cell = grid_thread(); cell - lane_index() < cells; cell += grid_threads()) {
    const Fragment own = fragment_in(*pass, text, cell);
    const bool is_long = kWarpsHelp<OnePass> && own.size > kLongFragmentBytes;
    std::uint64_t made = 0;
    if (own.size > 0 && !is_long) made = run_on<ByteScan>(*pass, text, own, space, tally);
    if constexpr (kWarpsHelp<OnePass>) {
      for (unsigned owners = __ballot_sync(kWholeWarp, is_long); owners != 0;
           owners &= owners - 1) {
        const unsigned owner = __ffs(owners) - 1;
        const Fragment shared{__shfl_sync(kWholeWarp, own.start, owner),
                              __shfl_sync(kWholeWarp, own.size, owner)};
        Tally met = tally;
        const std::uint64_t size = run_on<WarpScan>(*pass, text, shared, space, met);
        if (lane_index() == owner) {
          made = size;
          tally = met;
        }
      }
    }
    if (cell < cells) {
      space.starts[cell] = own.start;
      space.sizes[cell] = made;
    }
  }
  add_tally(tally, *space.totals);
}

// A warp copies each cell's output. `space.sizes` has one more entry than there are cells.
DeviceArray<char> pack(Stream& stream, const Workspace& space, std::size_t cells,
                       std::size_t output_per_byte) {
  exclusive_sum(stream, space.sizes, cells + 1);
  const std::uint64_t total = stream.read(space.sizes + cells);
  if (total > kLargestMadeBytes) {
    throw Error("the keys of one block are too many for the GPU; use --backend cpu");
  }
  DeviceArray<char> packed(stream, total);
  char* const out = packed.data();
  for_each_index(stream, cells * kWarpLanes, [=] __device__(std::size_t thread) {
    const std::size_t cell = thread / kWarpLanes;
    const std::uint64_t place = space.sizes[cell];
    WarpScan::copy_share(space.room + space.starts[cell] * output_per_byte,
                         space.sizes[cell + 1] - place, out + place, thread % kWarpLanes);
  });
  return packed;
}

template <class OnePass>
class TypedPass final : public DevicePass {
 public:
  TypedPass(Stream& stream, const OnePass& pass)
      : stream_(stream), pass_(stream, pass), output_per_byte_(pass.output_per_byte()) {}

  std::size_t scratch_per_byte() const override {
    return output_per_byte_ + OnePass::scratch_bytes(kCellBytes) / kCellBytes + 1;
  }

  DeviceArray<char> rewrite(Text text, Tally& tally) const override {
    const std::size_t cells = divide_up(text.size(), kCellBytes);
    const DeviceArray<char> scratch(stream_, OnePass::scratch_bytes(text.size()));
    const DeviceArray<char> room(stream_, text.size() * output_per_byte_);
    // One cell more, which is empty and takes the total.
    const DeviceArray<std::uint32_t> starts(stream_, cells + 1);
    const DeviceArray<std::uint64_t> sizes(stream_, cells + 1);
    DeviceArray<DeviceTally> totals(stream_, 1);
    totals.zero();
    const Workspace space{scratch.data(), room.data(), starts.data(), sizes.data(), totals.data()};
    launch(stream_, grid_for(stream_, cells + 1), rewrite_kernel<OnePass>, pass_.get(), text,
           cells + 1, space);

    const DeviceTally met = stream_.read(totals.data());
    for (int kind = 0; kind < kLineKinds; ++kind) tally.lines[kind] += met.lines[kind];
    tally.fault = static_cast<Fault>(met.fault);
    if (tally.fault != Fault::none) return {};
    return pack(stream_, space, cells, output_per_byte_);
  }

 private:
  Stream& stream_;
  DeviceCopy<OnePass> pass_;
  std::size_t output_per_byte_;
};

template <class OnePass>
std::unique_ptr<DevicePass> make_typed_pass(Stream& stream, const OnePass& pass) {
  return std::make_unique<TypedPass<OnePass>>(stream, pass);
}

std::unique_ptr<DevicePass> make_typed_pass(Stream& stream, const FoldCase& pass) {
  return make_typed_pass(stream, FoldCharacters{pass});
}

}  // namespace

std::unique_ptr<DevicePass> make_device_pass(Stream& stream, const Pass& pass) {
  return std::visit([&](const auto& one) { return make_typed_pass(stream, one); }, pass);
}

}  // namespace gpumr::gpu
