target_sources(gpumr PRIVATE
  buffer.cpp cancel.cpp context.cpp error.cpp file.cpp folder.cpp machine.cpp memory_budget.cpp)
