// What `wordcount` counts. The fields are the command line's options; empty means not given.
#pragma once

#include <cstdint>
#include <string>

namespace gpumr {

inline constexpr int kMaxNgram = 16;

// `unnamed` is `whitespace`, except that it leaves picked fields as one key.
enum class Tokenizer : std::uint8_t { whitespace, space, line, unicode, ik, jieba, unnamed };

struct KeyOptions {
  Tokenizer tokenizer = Tokenizer::unnamed;
  std::string fields;     // such as "1,5-7"
  std::string delimiter;  // one character, or a backslash and t
  std::string dict;
  std::string user_dict;
  std::string quantifiers;
  std::string stopwords;
  std::string json_field;
  bool no_hmm = false;
  bool ignore_case = false;
  bool skip_invalid = false;
  int ngram = 1;
  int min_length = 0;
  // The input is one share of a cluster's job, so others may hold the records with the JSON field.
  bool partial = false;
};

}  // namespace gpumr
