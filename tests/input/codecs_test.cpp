// Compression, encodings and formats that are not text. The usual programs make the files.
#include <fmt/core.h>

#include "gpumr/tests/input/fixture.hpp"

namespace gpumr::testing {
namespace {

using namespace std::string_literals;

class Codecs : public Input, public ::testing::WithParamInterface<std::string> {
 protected:
  std::string compress(const std::string& text) const { return through(GetParam() + " -1", text); }
};

INSTANTIATE_TEST_SUITE_P(, Codecs, ::testing::Values("gzip", "zstd", "bzip2", "xz"),
                         [](const auto& codec) { return codec.param; });

TEST_P(Codecs, MembersJoinEvenInsideAWord) {
  const std::string path = scratch.write(
      "no suffix", compress("") + compress(kBom + "a b\nb") + compress("") + compress("c c\n"));
  for (const std::size_t bytes : {1, 20, 4096}) {
    EXPECT_EQ(check({path}, {kBom + "a b\nbc c\n"}, {kCutAtWords, {bytes}}), "");
  }
}

TEST_P(Codecs, ManyFilesDecodeAtOnce) {
  std::mt19937 random(2);
  std::string text(150'000, ' ');
  for (char& c : text) c = static_cast<char>(random());
  const std::string member = compress(text);
  const Texts paths(4, scratch.write("a", member + member));
  EXPECT_EQ(check(paths, Texts(4, text + text), {kCutAtLines, {70'000, 999}, 3}), "");
}

TEST_P(Codecs, EveryTruncationFails) {
  const std::string member = compress("the tide turns, and the tide turns again\n");
  const std::string suffix = GetParam() == "gzip"   ? ".gz"
                             : GetParam() == "zstd" ? ".zst"
                             : GetParam() == "xz"   ? ".XZ"
                                                    : ".bz2";
  for (std::size_t bytes = 0; bytes < 2 * member.size(); ++bytes) {
    if (bytes == member.size()) continue;
    const std::string path = scratch.write("a" + suffix, (member + member).substr(0, bytes));
    EXPECT_THAT(failure(path), AllOf(HasSubstr(path + ": "), HasSubstr(GetParam()))) << bytes;
  }
}

TEST_P(Codecs, ACorruptByteFailsOrChangesNothing) {
  const std::string text = "the tide turns, and the tide turns again\n";
  const std::string member = compress(text);
  for (std::size_t at = 10; at < member.size(); ++at) {
    std::string bytes = member;
    bytes[at] ^= 0x10;
    const std::string path = scratch.write("a", bytes);
    const std::string error = error_of([&] { EXPECT_EQ(check(path, text), "") << at; });
    if (error != "no error") {
      EXPECT_THAT(error, HasSubstr(path + ": the " + GetParam() + " data "));
    }
  }
}

TEST_P(Codecs, TrailingBytesFail) {
  for (const std::string& tail : {"garbage that is long enough for a header"s, "\n"s, "\0"s}) {
    EXPECT_THAT(failure(scratch.write("a", compress("a\n") + tail)), HasSubstr(GetParam()));
  }
}

TEST_P(Codecs, ASideFileIsDecodedToo) {
  options.encoding = "GBK";
  const std::string path =
      scratch.write("a", compress(through("iconv -f UTF-8 -t UTF-16", "上\r\n")));
  EXPECT_EQ(read_whole_file(path, restart()), "上\r\n");
  EXPECT_EQ(read_whole_file(scratch.write("b", "上"), *context), "上");
  EXPECT_EQ(context->progress().input_bytes, 0);
}

TEST_F(Input, GzipHeadersMayHoldLongFields) {
  const std::string body = through("gzip -n", "a b\n").substr(10);
  const std::string member = "\x1F\x8B\x08\x1C\0\0\0\0\0\3\xFF\xFF"s + std::string(0xFFFF, 'e') +
                             std::string(70'000, 'n') + '\0' + "comment\0"s + body;
  EXPECT_EQ(check(scratch.write("a", member + member), "a b\na b\n"), "");
}

TEST_F(Input, ZstdSkippableFramesAreSkipped) {
  const std::string skippable = "\x5A\x2A\x4D\x18\3\0\0\0xyz"s;
  EXPECT_EQ(check(scratch.write("a", skippable + through("zstd", "a b") + skippable), "a b"), "");
}

TEST_F(Input, AWindowCostsOnlyWhatItsTextTouches) {
  options.memory = 64 * kMiB;
  const std::string zstd = scratch.write("a", through("cat | zstd --long=31", "a b a\n"));
  const std::string xz = scratch.write("b", through("xz --lzma2=dict=48M,mf=hc3", "a b a\n"));
  EXPECT_EQ(check({zstd, xz, zstd, xz}, Texts(4, "a b a\n"), {kCutAtWords, {3}, 3}), "");
}

TEST_F(Input, AWindowThatCannotFitNamesTheMemoryThatItNeeds) {
  const std::string path =
      scratch.write("a", through("yes | head -c 23000000 | zstd -1 --long=25", ""));
  options.memory = 64 * kMiB;
  EXPECT_THAT(failure(path),
              AllOf(HasSubstr(path + ": its zstd window"), HasSubstr("--memory 98M")));
  options.memory = 98 * kMiB;
  EXPECT_EQ(failure(path), "no error");
}

TEST_F(Input, DecodersTakeTurnsWhenAWindowGrowsMidway) {
  std::mt19937 random(3);
  const std::string half = random_text(random, 3000) + std::string(3000, 'w');
  const std::string path =
      scratch.write("a", through("cat | zstd -1", half) + through("cat | zstd --long=27", half));
  options.memory = 64 * kMiB;
  for (const std::size_t bytes : {1, 100, 5000}) {
    EXPECT_EQ(check(Texts(12, path), Texts(12, half + half), {kCutAtWords, {bytes}, 4}), "");
    EXPECT_EQ(context->memory().reserved(MemoryBudget::kDecoderShare), 0);
  }
}

TEST_F(Input, ASuffixMustKeepItsPromise) {
  EXPECT_THAT(failure(scratch.write("a.gz", "plain\n")), HasSubstr("a.gz: is named as gzip but"));
  EXPECT_THAT(failure(scratch.write("a.zst", through("gzip", "a"))), HasSubstr("holds gzip"));
}

TEST_F(Input, OtherFormatsAreRefusedByName) {
  const std::string tar = through("tar -cf - -C " + scratch / "" + " .from", "words");
  const std::vector<std::pair<std::string, std::string>> formats{
      {"zip", "PK\3\4\x14\0"s},
      {"Office", "\xD0\xCF\x11\xE0\xA1\xB1\x1A\xE1"},
      {"tar", tar},
      {"tar", through("gzip", tar)},
      {"twice", through("gzip | gzip", "a")},
      {"PDF", "%PDF-1.7\r\n%\xE2\xE3\xCF\xD3\n"},
      {"PDF", "%PDF-1.3\n3 0 obj\n"},
      {"Parquet", "PAR1\x15\x04"},
      {"ORC", "ORC\x11\0\0"s},
      {"SequenceFile", "SEQ\6\x19org.apache"},
      {"lz4", "\x04\x22\x4D\x18\x64"},
      {"--encoding UTF-32", "\xFF\xFE\0\0a\0\0\0"s}};
  for (const auto& [name, bytes] : formats) {
    for (const std::size_t space : {1, 65536}) {
      EXPECT_THAT(failure(scratch.write("a", bytes), {kCutAtWords, {space}}), HasSubstr(name));
    }
  }
  EXPECT_THAT(failure(scratch.write("a.snappy", "x")), HasSubstr("a.snappy: holds Snappy"));
  EXPECT_THAT(failure(scratch.write("a.deflate", "x")), HasSubstr("hadoop fs -text"));
}

TEST_F(Input, ProseThatStartsLikeAMagicNumberIsText) {
  for (const std::string& text :
       Texts{"BZh9 is how it starts", "BZh", "PAR1 is a receptor\n", "ORC", "ORCHARD\tpear\r\n",
             "%PDF-1.4 is old\n", "%PDF-\n", "%PDF-1.4\nis its first line", "SEQUEL", "PK\n",
             std::string(256, ' ') + "mustard"}) {
    EXPECT_EQ(check(scratch.write("a", text), text), "");
  }
}

TEST_F(Input, AByteOrderMarkSelectsUtf16) {
  std::string text = kBom;
  for (int line = 0; line < 9000; ++line) text += "上 😀a\r\n";
  for (const char* order : {"LE", "BE"}) {
    const std::string path =
        scratch.write("a", through(fmt::format("iconv -f UTF-8 -t UTF-16{}", order), text));
    EXPECT_EQ(check({path}, {text}, {kCutAtLines, {1, 19, 33, 5000}}), "");
  }
}

TEST_F(Input, TheEncodingAppliesToFilesWithoutAMark) {
  options.encoding = "gbk";
  EXPECT_EQ(check(scratch.write("a", "\xC9\xCF a"), "上 a"), "");
  EXPECT_EQ(check(scratch.write("a", kBom + "上"), kBom + "上"), "");
  EXPECT_EQ(check(scratch.write("a", "\xFF\xFE\x0A\x4E"), kBom + "上"), "");
  options.encoding = "UTF-32";
  EXPECT_EQ(check(scratch.write("a", "\xFF\xFE\0\0a\0\0\0"s), "a"), "");
  options.encoding = "CP1258";  // holds each letter back, in case an accent follows
  EXPECT_EQ(check(scratch.write("a", "ba"), "ba"), "");
  options.encoding = "UTF-8";
  EXPECT_EQ(check(scratch.write("a", "\xFF bytes"), "\xFF bytes"), "");
}

TEST_F(Input, BadBytesInAnEncodingAreLocated) {
  EXPECT_THAT(failure(scratch.write("a", "\xFF\xFEz\0\0\xDCz\0"s)),
              HasSubstr("a: byte 4 is not UTF-16LE"));
  options.encoding = "GBK";
  EXPECT_THAT(failure(scratch.write("a", std::string(70'000, ' ') + "\xC9 ")),
              HasSubstr("a: byte 70000 is not GBK"));
  EXPECT_THAT(failure(scratch.write("a", "ab\xC9")),
              HasSubstr("a: ends inside the GBK character at byte 2"));
  options.encoding = "KLINGON";
  EXPECT_THROW(find_input_files(restart()), UsageError);
}

}  // namespace
}  // namespace gpumr::testing
