add_subdirectory(chinese)
