// Counts words. With --reducers 2, those up to "m" go to the first part and the rest to the second.
#include <gpumr/gpumr.hpp>

struct WordCount {
  using Key = gpumr::Text;
  using Value = std::uint64_t;

  template <class Emit>
  GPUMR_HD void map(gpumr::Text line, Emit& emit) const {
    for (gpumr::Text word : gpumr::words(line)) emit(word, 1);
  }

  // With no reduce(), the combined value is the result.
  GPUMR_HD Value combine(Value a, Value b) const { return a + b; }

  // Optional: keys are spread by hash otherwise.
  GPUMR_HD int partition(Key word, int partitions) const {
    return gpumr::ascii_lower(word[0]) <= 'm' ? 0 : partitions - 1;
  }
};

int main(int argc, char** argv) { return gpumr::run_main(WordCount{}, argc, argv); }
