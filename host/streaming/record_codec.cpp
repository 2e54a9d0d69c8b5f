#include "gpumr/host/streaming/record_codec.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "gpumr/host/streaming/java.hpp"
#include "gpumr/host/streaming/wide_text.hpp"
#include "gpumr/kernels/key_codec.hpp"

namespace gpumr::streaming {
namespace {

constexpr char kEndOfKey = '\0';
constexpr char kEndOfSortFields = '\r';

// A sort field's first byte.
enum class FieldClass : std::uint8_t { absent, negative, present };
// What a sort field may take beyond the bytes of its range.
constexpr std::size_t kSortFieldExtraBytes = 8;
// Below this, no limit applies.
constexpr std::size_t kLongRecordBytes = kMiB;

char* raise_bytes(Text text, char* __restrict out) {
  for (const std::uint8_t byte : text) *out++ = static_cast<char>(byte + (byte < '\n' ? 1 : 0));
  return out;
}

void invert_bytes(char* begin, const char* end) {
  for (; begin < end; ++begin) *begin = static_cast<char>(~*begin);
}

Text leading_digits(Text text) {
  const char* end = std::ranges::find_if(text, [](char c) { return c < '0' || c > '9'; });
  return {text.data(), static_cast<std::size_t>(end - text.data())};
}

// The count of the whole part's digits, all the digits, and then the byte that ends a whole number
// early, which Hadoop compares too. For an empty field, that is the key's next byte.
char* write_number(Text field, char* out) {
  const bool has_minus = field.starts_with("-");
  const Text number = field.substr(has_minus ? 1 : 0);
  std::string_view whole = leading_digits(number).view();
  Text rest = number.substr(whole.size());
  std::string_view fraction;
  if (rest.starts_with(".")) {
    fraction = leading_digits(rest.substr(1)).view();
    rest = rest.substr(1 + fraction.size());
  }
  whole.remove_prefix(std::min(whole.find_first_not_of('0'), whole.size()));
  fraction = fraction.substr(0, fraction.find_last_not_of('0') + 1);
  const char stop = field.empty() || (!rest.empty() && fraction.empty()) ? *rest.data() : '0';
  const bool negative = has_minus && !(whole.empty() && fraction.empty());

  *out++ = static_cast<char>(negative ? FieldClass::negative : FieldClass::present);
  char* const magnitude = out;
  *out++ = static_cast<char>(std::min<std::size_t>(whole.size(), UINT8_MAX));
  if (whole.size() >= UINT8_MAX)
    out = gpumr::encode(static_cast<std::uint32_t>(whole.size()), false, out);
  out = std::ranges::copy(fraction, std::ranges::copy(whole, out).out).out;
  *out++ = '\0';
  out = gpumr::encode(static_cast<std::int8_t>(stop), false, out);
  if (negative) invert_bytes(magnitude, out);
  return out;
}

// The shuffle would refuse it too, but could not say where it came from.
void check_long_record(Text line, Text key, std::string_view source, const MemoryBudget& budget) {
  if (key.size() > kMaxKeyBytes) {
    throw Error(fmt::format(
        "{}: the key \"{}\" is longer than the limit of {}; put a separator after a shorter key",
        printable(source), printable(key.view(), 40), readable_size(kMaxKeyBytes)));
  }
  budget.require(
      line.size(), MemoryBudget::kKeyShare,
      fmt::format("{}: the record \"{}\"", printable(source), printable(line.view(), 40)));
}

}  // namespace

RecordEncoder::RecordEncoder(const LineFormat& format, const ShuffleRules& rules, int groups,
                             Mapper& mapper, const MemoryBudget& budget)
    : format_(format), rules_(rules), prefix_(groups), mapper_(mapper), budget_(budget) {}

void RecordEncoder::add(Text lines, GroupChoice choice, std::string_view source) {
  keys_.clear();
  offsets_.clear();
  offsets_.push_back(0);
  finder_.find(lines, [&](const Spans& some) { encode(some, choice, source); });
  const std::size_t count = offsets_.size() - 1;
  if (ones_.size() < count) ones_.resize(count, 1);
  mapper_.add({offsets_.data(), keys_.data(), reinterpret_cast<const char*>(ones_.data()), count,
               sizeof(std::uint64_t)});
  trim_buffer(raised_);
  trim_buffer(keys_);
}

void RecordEncoder::encode(const Spans& some, GroupChoice choice, std::string_view source) {
  // Copies, since a store of bytes could change the originals as far as the compiler knows.
  const Spans lines = some;
  const PartitionPrefix prefix = prefix_;
  const std::size_t sort_fields = rules_.comparator.ranges.size();
  const std::size_t separator_bytes = format_.separator.size();

  const Text text(lines[0].data(), spanned_bytes(lines));
  raised_.resize(text.size());
  raise_bytes(text, raised_.data());
  const char* const raised = raised_.data();
  keys_.reserve(keys_.size() + text.size() * (1 + sort_fields) +
                lines.size * (prefix.size() + 2 + sort_fields * kSortFieldExtraBytes));
  char* const keys = keys_.data();
  char* out = keys_.end();
  std::uint32_t* const ends = offsets_.extend(lines.size);

  for (std::size_t at = 0; at < lines.size; ++at) {
    const Text line = lines[at];
    const auto [key, value] = format_.split(line);
    if (line.size() > kLongRecordBytes) check_long_record(line, key, source, budget_);
    const int partition = choice.count == 1 ? 0 : partition_of_hash(hash(key), choice.count);
    prefix.write(choice.first + partition, out);
    out += prefix.size();
    if (sort_fields > 0) out = write_sort_fields(key, out);
    wide_copy(out, raised + (line.data() - text.data()), line.size());
    out += key.size();
    *out++ = kEndOfKey;
    if (separator_bytes > 1) wide_copy(out, raised + (value.data() - text.data()), value.size());
    out += value.size();
    ends[at] = static_cast<std::uint32_t>(out - keys);
  }
  keys_.resize(out - keys);
}

std::uint32_t RecordEncoder::hash(Text key) {
  switch (rules_.partition_by) {
    case PartitionBy::text: return wide_hadoop_hash(key);
    case PartitionBy::offset: return static_cast<std::uint32_t>(*java::parse_long(key.view()));
    case PartitionBy::key_fields: break;
  }
  return rules_.partitioner.hash(key, scratch_);
}

// No field's bytes are the start of another's, so inverting them reverses their order.
char* RecordEncoder::write_sort_fields(Text key, char* out) const {
  for (const KeyRange& range : rules_.comparator.ranges) {
    char* const begin = out;
    const std::optional<KeySlice> field = rules_.comparator.find(key, range);
    if (!field) {
      *out++ = static_cast<char>(FieldClass::absent);
    } else if (range.numeric) {
      out = write_number(field->text, out);
    } else if (field->shortfall > 0) {  // Hadoop compares the negative lengths
      *out++ = static_cast<char>(FieldClass::negative);
      out = gpumr::encode(~field->shortfall, false, out);
    } else {
      *out++ = static_cast<char>(FieldClass::present);
      out = raise_bytes(field->text, out);
      *out++ = kEndOfKey;
    }
    if (range.reversed) invert_bytes(begin, out);
  }
  *out++ = kEndOfSortFields;
  return out;
}

RecordDecoder::RecordDecoder(const ShuffleRules& rules, int groups, std::string separator)
    : prefix_(groups),
      has_sort_fields_(!rules.comparator.ranges.empty()),
      separator_(std::move(separator)),
      stand_in_(separator_.size() == 1 && separator_[0] != kEndOfSortFields ? separator_[0] : '\n'),
      is_plain_(!has_sort_fields_ && separator_ == std::string(1, stand_in_)) {}

void RecordDecoder::prepare(std::span<char> records) const {
  const auto stand_in = static_cast<std::uint8_t>(stand_in_);
  for (char& c : records) {
    const auto byte = static_cast<std::uint8_t>(c);
    const auto lowered = static_cast<std::uint8_t>(byte - (byte <= '\n' ? 1 : 0));
    c = static_cast<char>(byte == kEndOfKey ? stand_in : lowered);
  }
}

void RecordDecoder::append_slowly(Text record, Buffer<char>& lines) const {
  if (has_sort_fields_) {
    const void* end = memrchr(record.data(), kEndOfSortFields, record.size());
    record = record.substr(static_cast<const char*>(end) + 1 - record.data());
  }
  if (stand_in_ == '\n') {
    const std::size_t key_bytes = record.view().find('\n');
    lines.append(record.substr(0, key_bytes));
    lines.append(separator_);
    record = record.substr(key_bytes + 1);
  }
  lines.append(record);
  lines.push_back('\n');
}

}  // namespace gpumr::streaming
