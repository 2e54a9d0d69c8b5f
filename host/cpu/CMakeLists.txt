target_sources(gpumr PRIVATE scanner.cpp simd.cpp)
