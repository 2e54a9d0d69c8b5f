#include "gpumr/host/cpu/count_filter.hpp"

#include "gpumr/host/backend/top_counts.hpp"

namespace gpumr::cpu {

void apply_filter(CountFilter filter, std::vector<LogPage>& pages, Context& context) {
  constexpr std::size_t kCountBytes = sizeof(std::uint64_t);
  TopCounts top(filter);
  if (filter.top != 0) {
    context.for_each(pages.size(), [&](std::size_t at, unsigned /*worker*/) {
      std::vector<std::uint64_t> counts;
      const std::uint64_t least = top.least();
      pages[at].each_record(kCountBytes, [&](char* record, std::size_t /*bytes*/) {
        const auto count = load<std::uint64_t>(packed_value(record));
        if (count > least) counts.push_back(count);
      });
      top.offer(counts);
    });
  }
  const std::uint64_t least = top.least();
  context.for_each(pages.size(), [&](std::size_t at, unsigned /*worker*/) {
    char* kept = pages[at].data;
    pages[at].each_record(kCountBytes, [&](char* record, std::size_t bytes) {
      if (load<std::uint64_t>(packed_value(record)) < least) return;
      std::memmove(kept, record, bytes);
      kept += bytes;
    });
    pages[at].bytes = kept - pages[at].data;
  });
}

}  // namespace gpumr::cpu
