// A pass (kernels/text/pass.hpp) on the device.
#pragma once

#include <cstddef>
#include <memory>

#include "gpumr/cuda/device.hpp"
#include "gpumr/host/text/key_plan.hpp"

namespace gpumr::gpu {

// The most that a pass may make of one text, so that it can be counted in 31 bits.
inline constexpr std::size_t kLargestMadeBytes = 2 * kGiB - kMiB;

class DevicePass {
 public:
  virtual ~DevicePass() = default;

  // The device memory that rewrite() takes for a byte of text, besides the text and the result.
  virtual std::size_t scratch_per_byte() const = 0;
  // `text` is on the device, padded and not empty. Adds the lines and any fault to `tally`, though
  // not the fault's place. After a fault the result is empty.
  virtual DeviceArray<char> rewrite(Text text, Tally& tally) const = 0;
};

std::unique_ptr<DevicePass> make_device_pass(Stream& stream, const Pass& pass);

}  // namespace gpumr::gpu
