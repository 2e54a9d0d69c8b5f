target_sources(gpumr PRIVATE
  byte_stream.cpp cuts.cpp decoders.cpp file_source.cpp formats.cpp glob.cpp
  input_files.cpp long_record.cpp plain_file.cpp stored_file.cpp text_stream.cpp transcoder.cpp)
