#include "gpumr/host/text/chinese/word_list.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "gpumr/host/base/error.hpp"
#include "gpumr/host/text/list_blanks.hpp"
#include "gpumr/kernels/text/chinese/characters.hpp"
#include "gpumr/kernels/text/chinese/word_trie.hpp"

namespace gpumr::chinese {
namespace {

constexpr std::size_t kQuotedBytes = 60;

bool is_tag(std::string_view field) {
  return std::ranges::all_of(field, [](char c) { return is_letter(static_cast<std::uint8_t>(c)); });
}

// As in 云原生,3,n. No segmenter could match such a word.
bool is_spreadsheet_row(std::string_view field) {
  const std::size_t comma = field.find_first_of(",;");
  if (comma == field.npos || comma == 0 || (field[comma - 1] & 0x80) == 0) return false;
  return comma + 1 == field.size() || is_digit(field[comma + 1]) ||
         field[comma + 1] == field[comma];
}

// Whether the field was meant as a number, rightly written or not.
bool looks_numeric(std::string_view field) {
  const std::size_t at = field.find_first_not_of("+-.");
  if (at == std::string_view::npos) return false;
  const char32_t code = decode_valid_utf8(&field[at]).code;
  return is_digit(code) || within(code, U'０', U'９');
}

class Parser {
 public:
  explicit Parser(const WordList& list) : list_(list) {}

  std::vector<WordEntry> parse() {
    std::vector<WordEntry> entries;
    entries.reserve(std::ranges::count(list_.text, '\n') + 1);
    for (; at_ < list_.text.size(); ++line_) {
      split_line();
      if (!fields_.empty()) entries.push_back(entry());
    }
    return entries;
  }

 private:
  void split_line() {
    const Text text = list_.text;
    fields_.clear();
    for (bool in_field = false; at_ < text.size() && !is_line_end(text[at_]);) {
      const Utf8Char next = decode_utf8(text, at_);
      if (!next.valid() || next.code == 0) fail("not UTF-8 text; save the list as UTF-8");
      const bool blank = is_list_blank(next.code);
      if (!blank) {
        if (!in_field) fields_.emplace_back(text.data() + at_, 0);
        fields_.back() = {fields_.back().data(), fields_.back().size() + next.bytes};
      }
      in_field = !blank;
      at_ += next.bytes;
    }
    at_ += text.substr(at_).starts_with("\r\n") ? 2 : 1;
  }

  // Read from the right, since jieba lets an entry be a phrase.
  WordEntry entry() {
    WordEntry entry;
    if (is_spreadsheet_row(fields_.front())) {
      fail(
          "write WORD [FREQUENCY] [TAG] with spaces or tabs between them, not commas or "
          "semicolons");
    }
    if (fields_.size() > 1 && is_tag(fields_.back())) {
      entry.tag = fields_.back();
      fields_.pop_back();
    }
    // Between a Chinese word and its tag, only a frequency makes sense.
    const bool needs_frequency =
        !entry.tag.empty() && fields_.size() == 2 && (fields_[0].back() & 0x80) != 0;
    if (needs_frequency || (fields_.size() > 1 && looks_numeric(fields_.back()))) {
      entry.frequency = frequency(fields_.back());
      fields_.pop_back();
    }
    entry.word = word();
    return entry;
  }

  std::uint64_t frequency(std::string_view field) const {
    std::uint64_t value = 0;
    const auto [stop, error] = std::from_chars(field.data(), field.data() + field.size(), value);
    if (error != std::errc{} || stop != field.data() + field.size() || value > kMaxFrequency) {
      fail(
          fmt::format("the frequency '{}' is not a whole number from 0 to {}; "
                      "write WORD [FREQUENCY] [TAG]",
                      printable(field, kQuotedBytes), kMaxFrequency));
    }
    return value;
  }

  std::u16string word() const {
    std::u16string word;
    std::size_t characters = 0;
    for (const std::string_view field : fields_) {
      if (!word.empty()) {
        word += u' ';
        ++characters;
      }
      for (std::size_t at = 0; at < field.size();) {
        if (++characters > kMaxWordCharacters) {
          fail(fmt::format("'{}' is over the limit of {} characters; put one word on each line",
                           printable(fields_[0], kQuotedBytes), kMaxWordCharacters));
        }
        const auto [code, bytes] = decode_valid_utf8(&field[at]);
        if (code > 0xFFFF) word += static_cast<char16_t>(0xD7C0 + (code >> 10));
        word += static_cast<char16_t>(code > 0xFFFF ? 0xDC00 + (code & 0x3FF) : code);
        at += bytes;
      }
    }
    return word;
  }

  [[noreturn]] void fail(std::string_view cause) const {
    throw Error(fmt::format("{}: line {}: {}", printable(list_.name), line_, cause));
  }

  const WordList& list_;
  std::size_t at_ = 0;
  std::size_t line_ = 1;
  std::vector<std::string_view> fields_;
};

}  // namespace

std::vector<WordEntry> parse_word_list(const WordList& list) { return Parser(list).parse(); }

}  // namespace gpumr::chinese
