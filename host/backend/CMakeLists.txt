target_sources(gpumr PRIVATE faults.cpp)
