#include "gpumr/tests/chinese/support.hpp"

#include <algorithm>
#include <sstream>
#include <stdexcept>

#include "gpumr/kernels/limits.hpp"

namespace gpumr::testing {
namespace {

template <class Segmenter>
std::string guarded_cut(const Segmenter& segmenter, std::string_view text) {
  constexpr std::size_t kGuardBytes = 32;
  constexpr char kGarbage = '\xA5';
  // Padding that would extend a word, were it read as text.
  const std::string padded = std::string(text) + repeated("国1", kPaddingBytes / 4);
  std::string out(text.size() * Segmenter::kOutputPerByte + kGuardBytes, kGarbage);
  std::string scratch(text.size() * Segmenter::kScratchPerByte + kGuardBytes, kGarbage);
  const char* end = segmenter.segment({padded.data(), text.size()}, scratch.data(), out.data());
  const std::string guard(kGuardBytes, kGarbage);
  if (!out.ends_with(guard) || !scratch.ends_with(guard))
    throw std::logic_error("wrote out of bounds on " + std::string(text));
  out.resize(end - out.data());
  std::ranges::replace(out, kTokenEnd, ' ');
  return out;
}

}  // namespace

std::string cut(const IkSegmenter& segmenter, std::string_view text) {
  return guarded_cut(segmenter, text);
}

std::string cut(const JiebaSegmenter& segmenter, std::string_view text) {
  return guarded_cut(segmenter, text);
}

std::string first_difference(std::string_view actual, std::string_view expected) {
  constexpr std::size_t kContextBytes = 200;
  if (actual == expected) return "";
  const std::size_t at = std::ranges::mismatch(actual, expected).in1 - actual.begin();
  const std::size_t start =
      std::max(actual.substr(0, at).rfind('\n') + 1, at - std::min(at, kContextBytes));
  const auto line = [&](std::string_view text) {
    return std::string(
        text.substr(start, std::min(text.find('\n', start), at + kContextBytes) - start));
  };
  return "got [" + line(actual) + "], expected [" + line(expected) + "]";
}

std::string repeated(std::string_view text, std::size_t times) {
  std::string result;
  while (times-- > 0) result += text;
  return result;
}

std::string random_mix(std::mt19937& random, const std::vector<std::string>& parts, unsigned most) {
  std::string text;
  for (auto count = 1 + random() % most; count > 0; --count) text += parts[random() % parts.size()];
  return text;
}

std::string awkward_lines(std::mt19937& random, std::size_t lines) {
  std::istringstream listed(
      "中国 人民 两国 关系 研究 生命 起源 的 了 在 是 和 尚未 结婚 大学 生 杭 研 鑫 龘 丄 哈 哈哈 "
      "一 二 十 千万 亿 两 万一 年 个 元 平方 米 公里 股 卡 超 店 小 A B T c S 4 IP style x AT&T "
      "0 12 3.5 , . % + # & - _ @ ， 。 ． ５ Ａ ａ ￥ é の 한 〇 ① ○ 😀 𠀀 㐀 鿕 鿖 ! /");
  std::vector<std::string> parts{" ", "\t", "　"};
  for (std::string part; listed >> part;) parts.push_back(part);
  std::string text;
  while (lines-- > 0) text += random_mix(random, parts, 16) + '\n';
  return text;
}

}  // namespace gpumr::testing
