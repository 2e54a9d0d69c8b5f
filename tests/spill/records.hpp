// Sorted records in plain containers, and as Runs.
#pragma once

#include <map>
#include <random>
#include <string>

#include "gpumr/host/backend/run.hpp"

namespace gpumr::testing {

using SortedRecords = std::map<std::string, std::string>;

// Keys that share prefixes of all lengths and hold NUL and high bytes; values small and large.
inline SortedRecords random_records(std::mt19937& random, std::size_t most,
                                    std::size_t value_bytes) {
  SortedRecords records;
  std::string key;
  for (std::size_t left = random() % (most + 1); left > 0; --left) {
    key.resize(random() % 3 == 0 ? 0 : random() % (key.size() + 1));
    if (random() % 20 == 0) key.append(random() % 300, 'p');
    for (std::size_t added = random() % 5; added > 0; --added) key += "\0a\x80\xFF"[random() % 4];
    std::string value(value_bytes, '\0');
    for (std::size_t at = random() % (value_bytes + 1); at-- > 0;)
      value[at] = static_cast<char>(random());
    records[key] = value;
  }
  return records;
}

inline Run run_of(const SortedRecords& records, std::size_t value_bytes) {
  Run run{.value_bytes = value_bytes};
  for (const auto& [key, value] : records) run.append(key, value.data());
  return run;
}

// Fails unless each key is above all that `records` has.
[[nodiscard]] inline bool append_in_order(RunView run, SortedRecords& records) {
  for (std::size_t at = 0; at < run.size; ++at) {
    const std::string key(run.key(at).view());
    if (!records.empty() && key <= records.rbegin()->first) return false;
    records[key].assign(run.value_data(at), run.value_bytes);
  }
  return true;
}

}  // namespace gpumr::testing
