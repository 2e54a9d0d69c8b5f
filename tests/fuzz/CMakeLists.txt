# CXX=clang++ cmake -B build-fuzz -DGPUMR_FUZZ=ON -DGPUMR_SANITIZE=ON
# cmake --build build-fuzz --target fuzz_blocks && build-fuzz/tests/fuzz/fuzz_blocks -max_total_time=60

function(gpumr_fuzzer name)
  add_executable(fuzz_${name} ${name}_fuzzer.cpp ${ARGN})
  target_link_libraries(fuzz_${name} PRIVATE gpumr fmt::fmt)
  target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
endfunction()

gpumr_fuzzer(blocks ../input/block_check.cpp)

find_package(ICU REQUIRED COMPONENTS uc)
gpumr_fuzzer(json ../text/reference.cpp)
target_link_libraries(fuzz_json PRIVATE ICU::uc nlohmann_json::nlohmann_json)
gpumr_fuzzer(merge)
