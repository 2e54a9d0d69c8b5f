// generate KIND BYTES prints whole lines of made-up text, at least BYTES in all. The text is the
// same on any number of cores.
#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <deque>
#include <future>
#include <map>
#include <string>
#include <string_view>
#include <thread>
#include <vector>

namespace {

constexpr std::size_t kChunkBytes = 1 << 20;
constexpr std::uint64_t kCommonWords = 10'000;

// SplitMix64's output function. It is one-to-one.
std::uint64_t mix(std::uint64_t bits) {
  bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
  return bits ^ (bits >> 31);
}

// Rare words are longer, as in real text, where a fifth of all words and two thirds of the distinct
// ones have over 8 bytes.
void spell(std::uint64_t rank, std::string& text) {
  std::uint64_t bits = mix(rank);
  std::uint64_t more = bits % (1 + std::bit_width(rank) * 2 / 3);
  if (rank >= kCommonWords && (bits >> 60) < 3) more += 6 + (bits >> 40) % 24;
  for (; rank > 0; rank = (rank - 1) / 26) text += static_cast<char>('a' + (rank - 1) % 26);
  for (; more > 0; --more) {
    bits = bits * 6364136223846793005 + 1;
    text += static_cast<char>('a' + ((bits >> 32) * 26 >> 32));
  }
}

const std::vector<std::string> common_words = [] {
  std::vector<std::string> words(kCommonWords);
  for (std::uint64_t rank = 1; rank < kCommonWords; ++rank) spell(rank, words[rank]);
  return words;
}();

// A piece of the text, which depends on no other.
struct Chunk {
  std::uint64_t serial;  // never repeats, and grows from chunk to chunk
  std::string text;

  std::uint64_t random() { return mix(++serial * 0x9e3779b97f4a7c15); }
  std::uint64_t below(std::uint64_t limit) { return (random() >> 32) * limit >> 32; }

  // Zipf's law for the common words, then a fall with exponent 1.5: the vocabulary keeps growing.
  std::uint64_t rank() {
    const double head = std::log(kCommonWords);
    const double mass = static_cast<double>((random() >> 24) + 1) * 0x1p-40 * (head + 2);
    if (mass > 2) return static_cast<std::uint64_t>(std::exp(mass - 2));
    return static_cast<std::uint64_t>(std::min(4 * kCommonWords / (mass * mass), 1e18));
  }

  Chunk& word(std::uint64_t rank) {
    if (rank < kCommonWords) return add(common_words[rank]);
    spell(rank, text);
    return *this;
  }

  Chunk& add(std::string_view piece) {
    text += piece;
    return *this;
  }

  Chunk& number(std::uint64_t value, std::size_t width = 1, int base = 10) {
    std::array<char, 20> digits{};
    const std::size_t size =
        std::to_chars(digits.begin(), digits.end(), value, base).ptr - digits.begin();
    text.append(width - std::min(width, size), '0');
    return add({digits.data(), size});
  }
};

template <class AddWord>
void sentence(Chunk& chunk, AddWord add_word) {
  for (std::uint64_t left = 4 + chunk.below(16); left > 0; --left) {
    add_word().add(left > 1 ? " " : "");
  }
}

void zipf(Chunk& chunk) {
  sentence(chunk, [&]() -> Chunk& { return chunk.word(chunk.rank()); });
}

void hot(Chunk& chunk) {
  sentence(chunk, [&]() -> Chunk& { return chunk.add("the"); });
}

void hot_long(Chunk& chunk) {
  sentence(chunk, [&]() -> Chunk& { return chunk.add("antidisestablishmentarianism"); });
}

void distinct(Chunk& chunk) {
  sentence(chunk, [&]() -> Chunk& { return chunk.number(chunk.random(), 13, 36); });
}

void sorted(Chunk& chunk) { chunk.add("key").number(++chunk.serial / 3, 16); }

// The One Billion Row Challenge's shape: 413 names, and temperatures with one decimal.
void stations(Chunk& chunk) {
  const std::uint64_t station = chunk.below(413);
  const auto tenths =
      static_cast<int>(mix(station) % 300 + chunk.below(250) + chunk.below(250)) - 250;
  chunk.word(station + 3000).add(tenths < 0 ? ";-" : ";");
  chunk.number(std::abs(tenths) / 10).add(".").number(std::abs(tenths) % 10);
}

void logs(Chunk& chunk) {
  const std::uint64_t client = mix(chunk.rank());
  for (int byte = 0; byte < 4; ++byte)
    chunk.add(byte > 0 ? "." : "").number(client >> 8 * byte & 255);
  chunk.add(" - - [14/Mar/2024:").number(chunk.below(24), 2).add(":").number(chunk.below(60), 2);
  chunk.add(":").number(chunk.below(60), 2).add(" +0000] \"GET /").word(1 + chunk.below(20));
  chunk.add("/").word(chunk.rank()).add(".html HTTP/1.1\" ");
  chunk.add(chunk.below(10) > 0 ? "200 " : "404 ").number(chunk.below(50'000));
  chunk.add(R"log( "-" "Mozilla/5.0 (X11; Linux x86_64)")log");
}

void urls(Chunk& chunk) {
  chunk.add("https://www.example.org/archive/collections/manuscripts/catalogue/");
  chunk.word(1 + chunk.below(4)).add("/").word(chunk.rank()).add("?page=").number(chunk.below(50));
}

void counts(Chunk& chunk) { chunk.word(chunk.rank()).add("\t").number(1 + chunk.below(1000)); }

using AddLine = void (*)(Chunk&);

std::string make_chunk(AddLine add_line, std::uint64_t index, std::size_t bytes) {
  Chunk chunk{index << 24, {}};
  chunk.text.reserve(bytes + 1024);
  while (chunk.text.size() < bytes) {
    add_line(chunk);
    chunk.add("\n");
  }
  return std::move(chunk.text);
}

bool print(AddLine add_line, std::uint64_t bytes) {
  const std::size_t ahead = std::thread::hardware_concurrency() + 1;
  std::deque<std::future<std::string>> chunks;
  for (std::uint64_t at = 0; at < bytes || !chunks.empty(); chunks.pop_front()) {
    for (; at < bytes && chunks.size() < ahead; at += kChunkBytes) {
      chunks.push_back(std::async(std::launch::async, make_chunk, add_line, at / kChunkBytes,
                                  std::min<std::size_t>(kChunkBytes, bytes - at)));
    }
    const std::string text = chunks.front().get();
    if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size()) return false;
  }
  return std::fflush(stdout) == 0;
}

}  // namespace

int main(int argc, char** argv) {
  const std::map<std::string_view, AddLine> kinds = {
      {"zipf", zipf},         {"hot", hot},       {"hot-long", hot_long},
      {"distinct", distinct}, {"sorted", sorted}, {"stations", stations},
      {"logs", logs},         {"urls", urls},     {"counts", counts}};
  const auto kind = argc == 3 ? kinds.find(argv[1]) : kinds.end();
  if (kind == kinds.end()) {
    std::fputs("usage: generate KIND BYTES\n", stderr);
    return 2;
  }
  if (print(kind->second, std::strtoull(argv[2], nullptr, 10))) return 0;
  std::perror("generate");
  return 1;
}
