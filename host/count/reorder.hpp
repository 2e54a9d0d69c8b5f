// Steps that put Counts in another order, each within the memory budget.
#pragma once

#include <cstdint>
#include <functional>

#include "gpumr/host/count/counts.hpp"

namespace gpumr {

// Within each partition: descending, ties in byte order. `select` sees each range once, on any
// thread, and may drop records from it.
Counts sort_by_count(Counts counts, Context& context, const std::function<void(Run&)>& select = {});

// Partitions the keys anew.
Counts sort_by_key(Counts counts, CountsByKey job, int partitions, Context& context);

Counts keep_first(Counts counts, std::uint64_t records, Context& context);

// Cuts one partition into several whose numbers of records differ by at most one.
Counts split_evenly(Counts counts, int partitions, Context& context);

}  // namespace gpumr
