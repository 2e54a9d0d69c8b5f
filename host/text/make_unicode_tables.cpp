// Writes the source of unicode_tables() from ICU's data, so that gpumr itself need not load ICU.
#include <fmt/core.h>
#include <unicode/uchar.h>
#include <unicode/unistr.h>

#include <fstream>
#include <iostream>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "gpumr/kernels/text/unicode_tables.hpp"

namespace gpumr {
namespace {

WordBreak word_break_of(UChar32 code) {
  switch (u_getIntPropertyValue(code, UCHAR_WORD_BREAK)) {
    case U_WB_CR:
    case U_WB_LF:
    case U_WB_NEWLINE: return WordBreak::newline;
    case U_WB_EXTEND:
    case U_WB_FORMAT: return WordBreak::extend;
    case U_WB_ZWJ: return WordBreak::zwj;
    case U_WB_REGIONAL_INDICATOR: return WordBreak::regional_indicator;
    case U_WB_KATAKANA: return WordBreak::katakana;
    case U_WB_HEBREW_LETTER: return WordBreak::hebrew_letter;
    case U_WB_ALETTER: return WordBreak::letter;
    case U_WB_SINGLE_QUOTE: return WordBreak::single_quote;
    case U_WB_DOUBLE_QUOTE: return WordBreak::double_quote;
    case U_WB_MIDNUMLET: return WordBreak::mid_num_let;
    case U_WB_MIDLETTER: return WordBreak::mid_letter;
    case U_WB_MIDNUM: return WordBreak::mid_num;
    case U_WB_NUMERIC: return WordBreak::numeric;
    case U_WB_EXTENDNUMLET: return WordBreak::extend_num_let;
    case U_WB_WSEGSPACE: return WordBreak::space;
    default: return WordBreak::other;
  }
}

int class_bits_of(UChar32 code) {
  int bits = static_cast<int>(word_break_of(code));
  if (u_hasBinaryProperty(code, UCHAR_EXTENDED_PICTOGRAPHIC)) bits |= CharClass::kPictographic;
  if ((U_GET_GC_MASK(code) & (U_GC_L_MASK | U_GC_N_MASK)) != 0) bits |= CharClass::kLetterOrDigit;
  return bits;
}

// Empty if the character folds to itself.
std::string fold_of(UChar32 code) {
  std::string bytes;
  if (!u_hasBinaryProperty(code, UCHAR_CASE_SENSITIVE)) return bytes;
  const icu::UnicodeString original(code);
  icu::UnicodeString folded = original;
  if (folded.foldCase() != original) folded.toUTF8String(bytes);
  return bytes;
}

// The initialiser of a bit for each code of up to two bytes.
std::string two_byte_set(bool (*holds)(UChar32)) {
  std::string bytes;
  for (char32_t code = 0; code < UnicodeTables::kTwoByteCodes;) {
    int bits = 0;
    for (int bit = 0; bit < 8; ++bit, ++code) bits |= holds(code) ? 1 << bit : 0;
    bytes += std::to_string(bits) + ",";
  }
  return bytes;
}

// The initialisers of the arrays.
struct Source {
  std::string pages;
  std::string classes;
  std::string fold_numbers;
  std::string folds = "{},";
  std::string two_byte_letters =
      two_byte_set([](UChar32 code) { return class_bits_of(code) == CharClass::kPlainLetter; });
  std::string two_byte_folds = two_byte_set([](UChar32 code) { return !fold_of(code).empty(); });
};

Source make_source() {
  Source source;
  std::map<std::pair<std::string, std::string>, std::size_t> page_numbers;
  int fold_count = 0;
  for (UChar32 code = 0; code <= UCHAR_MAX_VALUE;) {
    std::string classes;
    std::string fold_numbers;
    for (char32_t at = 0; at < UnicodeTables::kPageSize; ++at, ++code) {
      const std::string fold = fold_of(code);
      classes += fmt::format("{{{}}},", class_bits_of(code));
      fold_numbers += std::to_string(fold.empty() ? 0 : ++fold_count) + ",";
      if (fold.empty()) continue;
      source.folds += "{{";
      for (const char byte : fold) source.folds += fmt::format("char({}),", int{byte});
      source.folds += fmt::format("}},{}}},\n", fold.size());
    }
    const auto [page, added] =
        page_numbers.try_emplace({classes, fold_numbers}, page_numbers.size());
    source.pages += std::to_string(page->second) + ",";
    if (added) {
      source.classes += classes + "\n";
      source.fold_numbers += fold_numbers + "\n";
    }
  }
  return source;
}

}  // namespace
}  // namespace gpumr

int main(int argc, char** argv) {
  if (argc != 2) {
    std::cerr << "usage: make_unicode_tables OUTPUT\n";
    return 2;
  }
  const gpumr::Source source = gpumr::make_source();
  std::ofstream out(argv[1]);
  out << "// Generated from the data of Unicode " U_UNICODE_VERSION ".\n"
      << "#include \"gpumr/host/text/unicode_tables.hpp\"\n"
      << "namespace gpumr {\n"
      << "constexpr std::uint16_t kPages[] = {" << source.pages << "};\n"
      << "constexpr CharClass kClasses[] = {" << source.classes << "};\n"
      << "constexpr std::uint16_t kFoldNumbers[] = {" << source.fold_numbers << "};\n"
      << "constexpr CaseFold kFolds[] = {" << source.folds << "};\n"
      << "constexpr std::uint8_t kTwoByteLetters[] = {" << source.two_byte_letters << "};\n"
      << "constexpr std::uint8_t kTwoByteFolds[] = {" << source.two_byte_folds << "};\n"
      << "const UnicodeTables& unicode_tables() {\n"
      << "  static const UnicodeTables tables{\n"
      << "      {kPages, {}}, {kClasses, {}}, {kFoldNumbers, {}}, {kFolds, {}},\n"
      << "      {kTwoByteLetters, {}}, {kTwoByteFolds, {}}};\n"
      << "  return tables;\n"
      << "}\n"
      << "}\n";
  out.close();
  if (!out) std::cerr << argv[1] << ": cannot write\n";
  return out ? 0 : 1;
}
