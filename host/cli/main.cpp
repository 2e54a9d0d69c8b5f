#include <unistd.h>

#include <string>
#include <vector>

#include "gpumr/host/cli/program.hpp"

int main(int argc, char** argv) {
  const std::vector<std::string> words(argv + 1, argv + argc);
  const int status = gpumr::cli::run_program(words, gpumr::builtin_gpu());
#ifdef __SANITIZE_ADDRESS__
  return status;  // leaks are looked for at exit
#else
  _exit(status);  // nothing is buffered, and the CUDA runtime's exit handlers are slow
#endif
}
