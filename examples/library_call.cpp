// gpumr inside a program: finds the longest word for each first letter, and keeps it in a std::map.
#include <gpumr/gpumr.hpp>
#include <iostream>
#include <map>
#include <string>

struct InitialLetters {
  using Key = gpumr::Text;
  using Value = int;
  static constexpr gpumr::Records records = gpumr::Records::words;
  static constexpr gpumr::Max combine{};

  template <class Emit>
  GPUMR_HD void map(gpumr::Text word, Emit& emit) const {
    const char letter = gpumr::ascii_lower(word[0]);
    if (letter >= 'a' && letter <= 'z') emit({&letter, 1}, static_cast<int>(word.size()));
  }
};

int main(int argc, char** argv) try {
  std::map<std::string, int> lengths;
  const gpumr::Report report =
      gpumr::run(InitialLetters{}, {.inputs = {argv + 1, argv + argc}},
                 [&](gpumr::Text letter, int longest) { lengths[letter.str()] = longest; });
  for (const auto& [letter, longest] : lengths) std::cout << letter << ": " << longest << '\n';
  std::cout << "of " << report.map_output_records << " words\n";
} catch (const gpumr::Error& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
