target_sources(gpumr PRIVATE output.cpp output_folder.cpp staging.cpp)
