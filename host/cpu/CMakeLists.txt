target_sources(gpumr PRIVATE
  collector.cpp count_filter.cpp inline_slot.cpp key_sorter.cpp long_keys.cpp page_pool.cpp
  scanner.cpp simd.cpp slot_pages.cpp sort_numbers.cpp sorted_buckets.cpp splitters.cpp)
