target_sources(gpumr PRIVATE
  aggregate.cpp child.cpp error_log.cpp groups.cpp java.cpp job.cpp key_fields.cpp
  launch_folder.cpp launcher.cpp line_buffer.cpp part_lines.cpp process.cpp program_path.cpp
  properties.cpp record_codec.cpp splits.cpp streaming.cpp unsupported.cpp
  wide_text.cpp words.cpp work_folders.cpp)
