target_sources(gpumr PRIVATE driver.cpp)
