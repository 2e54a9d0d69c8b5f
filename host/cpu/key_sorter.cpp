#include "gpumr/host/cpu/key_sorter.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

#include "gpumr/host/cpu/sort_numbers.hpp"

namespace gpumr::cpu {
namespace {

constexpr std::uint32_t kRepeat = std::uint32_t{1} << 31;

}  // namespace

void KeySorter::sort(std::span<const Extent> extents, const JobOps& ops, Run& sorted) {
  std::size_t bytes = 0;
  for (const Extent& extent : extents) bytes += extent.bytes;
  records_.clear();
  for (std::size_t at = 0; at < extents.size(); ++at) {
    const Extent& extent = extents[at];
    // Finding each record takes the size of the last, so a cache miss would stop everything.
    const Extent& ahead = extents[std::min(at + 1, extents.size() - 1)];
    for (std::size_t line = 0; line < std::min(ahead.bytes, kPageBytes); line += 64) {
      __builtin_prefetch(ahead.data + line);
    }
    const std::size_t known = records_.size();
    Record* next = records_.extend(std::min(extent.bytes, kPageBytes) / kSizeBytes);
    extent.each_record(ops.value_bytes, [&](char* record, std::size_t /*bytes*/) {
      *next++ = {packed_key(record), packed_value(record)};
    });
    records_.resize(known + (next - &records_[known]));
  }
  key_bytes_ = bytes - records_.size() * (kSizeBytes + ops.value_bytes);
  sort_records(ops, sorted);
}

void KeySorter::merge(std::span<const RunView> slices, const JobOps& ops, Run& merged) {
  records_.clear();
  key_bytes_ = 0;
  for (const RunView slice : slices) {
    Record* records = records_.extend(slice.size);
    for (std::size_t at = 0; at < slice.size; ++at)
      records[at] = {slice.key(at), slice.value_data(at)};
    key_bytes_ += slice.key_bytes();
  }
  sort_records(ops, merged);
}

void KeySorter::sort_records(const JobOps& ops, Run& sorted) {
  const auto count = static_cast<std::uint32_t>(records_.size());
  order_.resize(count);
  unsorted_.resize(count);
  numbers_.resize(count);
  spare_.resize(count);
  std::iota(order_.begin(), order_.end(), 0);
  groups_.clear();
  if (count > 1) groups_.push_back({0, count, shared_bytes({0, count, 0})});
  while (!groups_.empty()) {
    const Group group = groups_[groups_.size() - 1];
    groups_.resize(groups_.size() - 1);
    if (group.end - group.begin == 2) {
      sort_pair(group);
    } else {
      sort_group(group);
    }
  }
  gather(ops, sorted);
}

void KeySorter::sort_pair(Group group) {
  const Text first = key_at(group.begin);
  const Text second = key_at(group.begin + 1);
  const std::size_t skip = std::min({group.depth, first.size(), second.size()});
  const std::size_t at = skip + shared_prefix(first.substr(skip), second.substr(skip));
  const int a = at < first.size() ? first.byte(at) : -1;
  const int b = at < second.size() ? second.byte(at) : -1;
  std::uint32_t* pair = &order_[group.begin];
  const std::uint32_t lower = pair[static_cast<int>(b < a)];
  pair[1] = (pair[0] ^ pair[1] ^ lower) | (a == b ? kRepeat : 0);
  pair[0] = lower;
}

void KeySorter::sort_group(Group group) {
  const std::size_t count = group.end - group.begin;
  const unsigned bytes = (64 - std::bit_width(count - 1)) / 8;
  const std::uint64_t index_mask = ~std::uint64_t{0} >> 8 * bytes;
  std::uint32_t* const order = &order_[group.begin];
  std::uint32_t* const unsorted = unsorted_.data();
  std::uint64_t* numbers = numbers_.data();
  const Record* const records = records_.data();

  std::uint64_t in_any = 0;
  std::uint64_t in_all = ~std::uint64_t{0};
  for (std::size_t at = 0; at < count; ++at) {
    unsorted[at] = order[at];
    const Text key = records[order[at]].key;
    const std::uint64_t number = bytes_at(key, std::min(group.depth, key.size())) & ~index_mask;
    numbers[at] = number | at;
    in_any |= number;
    in_all &= number;
  }
  if (in_any == in_all) {  // these bytes tell no key from another
    const std::size_t size = records[order[0]].key.size();
    if (size <= group.depth + bytes &&
        std::all_of(order + 1, order + count,
                    [&](std::uint32_t index) { return records[index].key.size() == size; })) {
      for (std::size_t at = 1; at < count; ++at) order[at] |= kRepeat;
      return;
    }
    settle_ended(group);
    if (group.end - group.begin < 2) return;
    group.depth += std::max<std::size_t>(shared_bytes(group), 1);
    groups_.push_back(group);
    return;
  }

  sort_numbers(numbers, spare_.data(), count);
  numbers = spare_.data();
  for (std::size_t at = 0; at < count; ++at) order[at] = unsorted[numbers[at] & index_mask];

  // Each place is written as the end of a group, and kept if it is one and the group has a tie.
  numbers[count] = ~numbers[count - 1];
  const std::size_t known = groups_.size();
  Group* tie = groups_.extend(count / 2 + 1);
  std::uint32_t begin = 0;
  for (std::uint32_t end = 1; end <= count; ++end) {
    const auto differs = static_cast<std::uint32_t>((numbers[end - 1] ^ numbers[end]) > index_mask);
    *tie = {group.begin + begin, group.begin + end, group.depth + bytes};
    tie += differs & static_cast<std::uint32_t>(end - begin > 1);
    begin += (end - begin) & -differs;
  }
  groups_.resize(known + (tie - &groups_[known]));
}

// Keys that end by the group's depth differ only in trailing NULs, and go first, the shorter before
// the longer. They leave the group.
void KeySorter::settle_ended(Group& group) {
  const auto size_of = [&](std::uint32_t index) { return records_[index].key.size(); };
  std::uint32_t* begin = &order_[group.begin];
  std::uint32_t* end = std::partition(begin, &order_[group.end], [&](std::uint32_t index) {
    return size_of(index) <= group.depth;
  });
  std::ranges::sort(begin, end, {}, size_of);
  for (std::uint32_t* at = end; at - begin > 1; --at) {
    if (size_of(at[-1]) == size_of(at[-2])) at[-1] |= kRepeat;
  }
  group.begin += static_cast<std::uint32_t>(end - begin);
}

// How many bytes past its depth all keys of a group share. None ends before that depth.
std::size_t KeySorter::shared_bytes(const Group& group) const {
  Text shared = key_at(group.begin).substr(group.depth);
  for (std::size_t place = group.begin + 1; place < group.end && !shared.empty(); ++place) {
    shared = {shared.data(), shared_prefix(shared, key_at(place).substr(group.depth))};
  }
  return shared.size();
}

void KeySorter::gather(const JobOps& ops, Run& sorted) const {
  const std::size_t value_bytes = sorted.value_bytes = ops.value_bytes;
  sorted.offsets.resize(records_.size() + 1);
  sorted.keys.resize(key_bytes_);
  sorted.values.resize(records_.size() * value_bytes);
  std::uint32_t* offset = sorted.offsets.data();
  char* const keys = sorted.keys.data();
  char* value = sorted.values.data();
  const Record* const records = records_.data();
  std::size_t used = 0;
  for (const std::uint32_t index : order_) {
    const Record record = records[index & ~kRepeat];
    if (index >= kRepeat) {
      ops.combine(ops.job, value - value_bytes, record.value);
      continue;
    }
    *offset++ = static_cast<std::uint32_t>(used);
    wide_copy(keys + used, record.key.data(), record.key.size());
    used += record.key.size();
    copy_value(value, record.value, value_bytes);
    value += value_bytes;
  }
  *offset++ = static_cast<std::uint32_t>(used);
  sorted.offsets.resize(offset - sorted.offsets.data());
  sorted.keys.resize(used);
  sorted.values.resize(value - sorted.values.data());
}

}  // namespace gpumr::cpu
