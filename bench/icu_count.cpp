// The peer of `gpumr wordcount --tokenizer unicode -i`: ICU's word iterator and case folding feed a
// hash map. It prints the counts of FILE in key order.
//
// ICU's rules are a tailoring of the default ones, so a few keys differ: it keeps runs of Chinese
// and Thai together by dictionary, and treats `:` and `@` in its own way.
#include <unicode/brkiter.h>
#include <unicode/bytestream.h>
#include <unicode/casemap.h>
#include <unicode/utext.h>

#include <algorithm>
#include <cstdint>
#include <fstream>
#include <iostream>
#include <memory>
#include <string>
#include <unordered_map>
#include <vector>

namespace {

using Counts = std::unordered_map<std::string, std::uint64_t>;

// Whole lines, about this many bytes at a time, so that setting the iterator's text costs nothing.
constexpr std::size_t kChunkBytes = 1 << 16;

void count_chunk(const std::string& chunk, icu::BreakIterator& breaks, Counts& counts,
                 UErrorCode& status) {
  const icu::LocalUTextPointer text(utext_openUTF8(nullptr, chunk.data(), chunk.size(), &status));
  breaks.setText(text.getAlias(), status);
  std::string word;
  for (int begin = breaks.first(), end = 0; (end = breaks.next()) >= 0; begin = end) {
    if (breaks.getRuleStatus() < UBRK_WORD_NONE_LIMIT) continue;
    word.clear();
    icu::StringByteSink sink(&word);
    icu::CaseMap::utf8Fold(U_FOLD_CASE_DEFAULT, {chunk.data() + begin, end - begin}, sink, nullptr,
                           status);
    ++counts[word];
  }
}

void print_sorted(const Counts& counts) {
  std::vector<const Counts::value_type*> sorted;
  sorted.reserve(counts.size());
  for (const auto& entry : counts) sorted.push_back(&entry);
  std::ranges::sort(sorted, {}, [](const auto* entry) -> const auto& { return entry->first; });
  for (const auto* entry : sorted) std::cout << entry->first << '\t' << entry->second << '\n';
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 2) {
    std::cerr << "usage: icu_count FILE\n";
    return 2;
  }
  std::ios::sync_with_stdio(false);
  std::ifstream file(argv[1], std::ios::binary);
  UErrorCode status = U_ZERO_ERROR;
  const std::unique_ptr<icu::BreakIterator> breaks(
      icu::BreakIterator::createWordInstance(icu::Locale::getRoot(), status));
  Counts counts;
  for (std::string chunk, rest; file && U_SUCCESS(status); rest.clear()) {
    chunk.resize(kChunkBytes);
    chunk.resize(file.read(chunk.data(), kChunkBytes).gcount());
    std::getline(file, rest);
    count_chunk(chunk += rest, *breaks, counts, status);
  }
  if (U_FAILURE(status) || !file.eof()) {
    std::cerr << argv[1] << ": " << (U_FAILURE(status) ? u_errorName(status) : "cannot read")
              << '\n';
    return 1;
  }
  print_sorted(counts);
  return std::cout.flush() ? 0 : 1;
}
