// A build step: make_chinese_data JIEBA_FOLDER OUTPUT compiles jieba's word list and HMM.
#include <charconv>
#include <cstdio>
#include <fstream>
#include <functional>
#include <sstream>

#include "gpumr/host/base/error.hpp"
#include "gpumr/host/text/chinese/dictionary.hpp"

namespace gpumr::chinese {
namespace {

using jieba::States;

// What jieba uses for the logarithm of zero.
constexpr double kImpossible = -3.14e100;
constexpr States kNoStates{kImpossible, kImpossible, kImpossible, kImpossible};

WordList read(const std::string& path) {
  std::ostringstream text;
  if (!(text << std::ifstream(path, std::ios::binary).rdbuf())) throw Error(path + ": cannot read");
  return {path, std::move(text).str()};
}

using Visit = std::function<void(char outer_key, std::string_view key, double value)>;

// Visits each number in a Python dict, or dict of dicts, whose keys are in single quotes.
void each_number(const WordList& source, const Visit& visit) {
  const std::string_view text = source.text;
  char outer_key = 0;
  for (std::size_t open = text.find('\''); open != text.npos;) {
    const std::size_t close = text.find("': ", open + 1);
    if (close == text.npos) throw Error(source.name + ": not a table of jieba 0.42");
    const std::string_view key = text.substr(open + 1, close - open - 1);
    const std::string_view rest = text.substr(close + 3);
    double value = 0;
    if (rest.starts_with('{')) {
      outer_key = key.at(0);
    } else if (std::from_chars(rest.begin(), rest.end(), value).ec == std::errc{}) {
      visit(outer_key, key, value);
    } else {
      throw Error(source.name + ": not a table of jieba 0.42");
    }
    open = text.find('\'', close + 1);
  }
}

double& state(States& states, char name) {
  return name == 'B'   ? states.begin
         : name == 'M' ? states.middle
         : name == 'E' ? states.end
                       : states.single;
}

jieba::Hmm read_hmm(const std::string& folder) {
  jieba::Hmm hmm;
  each_number(read(folder + "/prob_start.py"), [&](char, std::string_view key, double value) {
    state(hmm.start, key.at(0)) = value;
  });
  each_number(read(folder + "/prob_trans.py"), [&](char from, std::string_view to, double value) {
    States& row = from == 'B'   ? hmm.from_begin
                  : from == 'M' ? hmm.from_middle
                  : from == 'E' ? hmm.from_end
                                : hmm.from_single;
    state(row, to.at(0)) = value;
  });
  std::vector<States> emissions(jieba::kLastHan - jieba::kFirstHan + 1, kNoStates);
  each_number(read(folder + "/prob_emit.py"), [&](char name, std::string_view key, double value) {
    const char32_t code = std::stoul(std::string(key.substr(2)), nullptr, 16);  // an escape
    if (within(code, jieba::kFirstHan, jieba::kLastHan))
      state(emissions[code - jieba::kFirstHan], name) = value;
  });
  hmm.emissions = std::move(emissions);
  return hmm;
}

// jieba's measure words, and the units of time, age and money that it tags otherwise.
WordTrie derive_units(const std::vector<WordEntry>& entries) {
  std::vector<WordEntry> units;
  for (const char16_t unit : std::u16string_view(u"年月日时分点岁元")) units.push_back({{unit}});
  for (const WordEntry& entry : entries) {
    if (entry.tag == "q") units.push_back(entry);
  }
  return with_ik_words({}, units);
}

struct Writer {
  std::string& bytes;

  void write(const void* data, std::size_t size) const {
    bytes.append(static_cast<const char*>(data), size);
    bytes.resize(BuiltInData::stored_bytes(bytes.size()));
  }
  template <class T>
  void operator()(const T& value) const {
    write(&value, sizeof(T));
  }
  template <class T>
  void operator()(const SideArray<T>& array) const {
    (*this)(array.size());
    write(array.data(), array.size() * sizeof(T));
  }
};

void compile(const std::string& folder, const std::string& output) {
  const WordList list = read(folder + "/dict.txt");
  const std::vector<WordEntry> entries = parse_word_list(list);
  BuiltInData data{with_jieba_words({}, entries), read_hmm(folder + "/finalseg"),
                   with_ik_words({}, entries), derive_units(entries)};
  std::string bytes;
  data.each_field(Writer{bytes});
  if (!(std::ofstream(output, std::ios::binary) << bytes << std::flush))
    throw Error(output + ": cannot write");
}

}  // namespace
}  // namespace gpumr::chinese

int main(int argc, char** argv) {
  try {
    if (argc != 3) throw gpumr::Error("expected JIEBA_FOLDER OUTPUT");
    gpumr::chinese::compile(argv[1], argv[2]);
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "make_chinese_data: %s\n", error.what());
    return 1;
  }
}
