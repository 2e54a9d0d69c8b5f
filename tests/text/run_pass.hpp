// Runs one pass over one fragment, as each backend does.
#pragma once

#include <string>
#include <type_traits>
#include <vector>

#include "gpumr/host/text/wide_scan.hpp"
#include "gpumr/kernels/limits.hpp"
#include "gpumr/kernels/text/pass.hpp"

namespace gpumr::testing {

struct PassResult {
  std::string made;
  Tally tally;  // without `fault_at`
  std::size_t fault_offset = 0;
};

// With ByteScan the output and the scratch have no byte to spare, as on a GPU, so that a sanitizer
// sees a write that would hit a neighbour.
template <class Scan, class OnePass>
PassResult run_pass_with(const OnePass& pass, const std::string& text) {
  const std::string padded = text + std::string(kPaddingBytes, 'a');
  const std::size_t slack = std::is_same_v<Scan, WideScan> ? kPaddingBytes : 0;
  std::vector<char> out(text.size() * pass.output_per_byte() + slack);
  std::vector<std::uint64_t> scratch(pass.scratch_bytes(text.size()) / sizeof(std::uint64_t));
  PassResult result;
  char* const end = pass.template run<Scan>(Text(padded.data(), text.size()), scratch.data(),
                                            out.data(), result.tally);
  result.made.assign(out.data(), end);
  if (result.tally.fault != Fault::none)
    result.fault_offset = result.tally.fault_at - padded.data();
  result.tally.fault_at = nullptr;
  return result;
}

}  // namespace gpumr::testing
