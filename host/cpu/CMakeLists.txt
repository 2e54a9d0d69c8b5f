target_sources(gpumr PRIVATE
  collector.cpp count_filter.cpp key_sorter.cpp long_keys.cpp page_pool.cpp scanner.cpp
  short_keys.cpp simd.cpp sort_numbers.cpp sorted_buckets.cpp splitters.cpp)
