#include "gpumr/tests/engine/words.hpp"

#include <algorithm>
#include <array>
#include <map>

#include "gpumr/host/backend/range_reader.hpp"
#include "gpumr/host/input/file_source.hpp"
#include "gpumr/tests/support/scratch.hpp"

namespace gpumr::testing {
namespace {

constexpr std::string_view kSpaces = " \t\n\r\f";

}  // namespace

Counted count_words(BlockSource& source, Context& context) {
  Counted counted;
  KeyRules rules({}, context);
  const Counts counts = count_keys(source, rules, CountPlan({}, context), builtin_gpu(), context);
  for (auto reader = read_ranges(*counts.ranges, context); const Run* run = reader.next();) {
    for (std::size_t at = 0; at < run->size(); ++at) {
      counted.counts.emplace_back(run->view().key(at).substr(counts.lead_bytes()).str(),
                                  run->view().value(at));
    }
  }
  counted.report = context.finish();
  return counted;
}

Counted count_words(const std::string& text, Options options) {
  const Scratch scratch;
  options.inputs = {scratch.write("words.txt", text)};
  options.temp_dir = scratch.path();
  if (options.threads == 0) options.threads = 3;
  Context context(std::move(options));
  return count_words(*make_file_source(find_input_files(context), kCutAtWords, context), context);
}

WordCounts count_with_a_map(const std::string& text, int reducers) {
  std::map<std::string, std::uint64_t> counts;
  for (std::size_t at = text.find_first_not_of(kSpaces); at != std::string::npos;) {
    const std::size_t end = text.find_first_of(kSpaces, at);
    ++counts[text.substr(at, end - at)];
    at = text.find_first_not_of(kSpaces, end);
  }
  WordCounts sorted(counts.begin(), counts.end());
  if (reducers == 1) return sorted;
  std::ranges::sort(sorted, {}, [&](const auto& pair) {
    std::uint32_t hash = 1;
    for (const char c : pair.first) hash = 31 * hash + static_cast<std::int8_t>(c);
    return std::pair((hash & INT32_MAX) % reducers, std::string_view(pair.first));
  });
  return sorted;
}

std::string random_words(std::mt19937& random, int words) {
  constexpr std::array kStemSizes{0, 0, 0, 3, 5, 6, 7, 12, 13, 14, 15, 22, 29, 30, 31, 61, 200};
  constexpr std::string_view kEndings("\0\1\vab\x7F\x80\xFF", 8);
  std::string text = " ";  // so that no word is taken for a file's magic number
  for (; words > 0; --words) {
    text.append(kStemSizes[random() % kStemSizes.size()], random() % 8 == 0 ? '\0' : 'w');
    for (auto left = 1 + random() % 4; left > 0; --left) text += kEndings[random() % 8];
    for (auto left = 1 + random() % 8 / 7; left > 0; --left) text += kSpaces[random() % 5];
  }
  return text;
}

}  // namespace gpumr::testing
