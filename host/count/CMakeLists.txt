target_sources(gpumr PRIVATE
  add_counts.cpp chart.cpp counts.cpp merge.cpp reorder.cpp word_count.cpp write_counts.cpp)
