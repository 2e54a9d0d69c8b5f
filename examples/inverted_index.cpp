// For each word that is not a stop word, the files that hold it, and how often.
#include <gpumr/gpumr.hpp>
#include <string>

struct InvertedIndex {
  using Key = gpumr::Text;
  using Value = gpumr::Text;  // a file's name
  static constexpr gpumr::Records records = gpumr::Records::words;
  static constexpr std::array counters{"stop words"};

  gpumr::TextSet stop_words;

  template <class Emit>
  GPUMR_HD void map(gpumr::Text word, const gpumr::Position& where, Emit& emit) const {
    if (stop_words.contains(word)) return emit.count("stop words");
    emit(word, where.file);
  }

  // Values come in ascending order, so those of one file come together.
  void reduce(Key word, auto& files, auto& emit) const {
    std::string postings;
    for (auto next = files.begin(); next != files.end();) {
      const std::string file = next->str();
      std::uint64_t times = 0;
      for (; next != files.end() && *next == file; ++next) ++times;
      postings += (postings.empty() ? "" : " ") + file + ':' + std::to_string(times);
    }
    emit(word, postings);
  }
};

int main(int argc, char** argv) {
  return gpumr::run_main(InvertedIndex{.stop_words = {"a", "an", "and", "of", "the"}}, argc, argv);
}
