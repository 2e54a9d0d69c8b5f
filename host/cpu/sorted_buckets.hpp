// A sample sort: records are dealt into buckets of keys that fit in the cache, and each bucket is
// sorted when it is loaded, by the thread that will go on to format it.
#pragma once

#include <memory>
#include <vector>

#include "gpumr/host/backend/ranges.hpp"
#include "gpumr/host/base/context.hpp"
#include "gpumr/host/cpu/record_log.hpp"

namespace gpumr::cpu {

// Gives each key its PartitionPrefix. The buckets reuse `pages`, and last as long as the pool's do.
std::unique_ptr<Ranges> sort_into_buckets(std::vector<LogPage> pages, PagePool& pool,
                                          const JobOps& ops, int partitions, Context& context);

}  // namespace gpumr::cpu
