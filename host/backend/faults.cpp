// The messages for what record logic reports.
#include <fmt/core.h>

#include "gpumr/host/backend/backend.hpp"

namespace gpumr {
namespace {

constexpr std::uint64_t kByteOrderMarkBytes = 3;

std::string cause(Fault fault, std::uint64_t offset) {
  switch (fault) {
    case Fault::key_too_long:
      return fmt::format("a key near byte {} is longer than the limit of {}", offset,
                         readable_size(kMaxKeyBytes));
    case Fault::value_too_long:
      return fmt::format("a value near byte {} is longer than the limit of {}", offset,
                         readable_size(kMaxLineBytes));
    case Fault::invalid_utf8:
      return fmt::format(
          "byte {} is not UTF-8; name the file's encoding with --encoding (such as GBK or LATIN1), "
          "or drop such lines with --skip-invalid",
          offset);
    case Fault::not_json_lines:
      if (offset <= kByteOrderMarkBytes) {
        return "it starts with a JSON array or an object of many lines, but --json-field reads one "
               "object a line; convert it with `jq -c '.[]'` or `jq -c .`";
      }
      [[fallthrough]];
    case Fault::malformed_json:
      return fmt::format(
          "the line at byte {} is not one valid JSON object; --skip-invalid drops such lines",
          offset);
    case Fault::json_field_type:
      return fmt::format(
          "in the line at byte {}, the value of --json-field is neither a string nor null; "
          "--skip-invalid drops such lines",
          offset);
    case Fault::rejected:
    case Fault::none: break;
  }
  return fmt::format("map rejected the record at byte {}", offset);
}

}  // namespace

void throw_fault(Fault fault, const Position& where) {
  throw Error(fmt::format("{}: {}", printable(where.file.view()), cause(fault, where.offset)));
}

void throw_bad_partition(const std::string& key, int partition, int partitions) {
  throw Error(fmt::format("illegal partition {} for the key \"{}\": there are {} reducers{}",
                          partition, printable(key, 200), partitions,
                          partition < 0 ? "" : "; raise --reducers"));
}

}  // namespace gpumr
