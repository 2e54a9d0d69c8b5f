#include "gpumr/tests/text/count_keys.hpp"

#include <algorithm>

#include "gpumr/host/input/file_source.hpp"
#include "gpumr/host/text/key_rules.hpp"
#include "gpumr/tests/support/scratch.hpp"

namespace gpumr::testing {
namespace {

// Takes what the stitcher finds.
class MapMapper : public Mapper {
 public:
  explicit MapMapper(KeyCounts& counts) : counts_(counts) {}

  std::span<char> space() override { return {}; }
  void map(const Block& /*block*/) override {}
  void add(RunView records) override {
    for (std::size_t at = 0; at < records.size; ++at) {
      counts_[records.key(at).str()] += records.value(at);
    }
  }
  void flush() override {}

 private:
  KeyCounts& counts_;
};

// Blocks that own their text, padded with bytes that would show if they were taken for text.
std::vector<Block> read_blocks(BlockSource& source, std::size_t block_bytes) {
  Buffer<char> space(block_bytes);
  std::vector<Block> blocks;
  for (Block block; source.next(space, block);) {
    const auto text =
        std::make_shared<std::string>(block.text.str() + repeated("\x80x\" ", kPaddingBytes / 4));
    Block& copy = blocks.emplace_back(block);
    copy.text = {text->data(), block.text.size()};
    copy.storage = text;
  }
  return blocks;
}

}  // namespace

KeyResult run_keys(const std::vector<std::string>& files, const KeyJob& job) {
  const Scratch scratch;
  Options options{.threads = 1, .memory = job.memory == 0 ? 4 * kGiB : job.memory};
  for (const std::string& text : files) {
    options.inputs.push_back(
        scratch.write(std::to_string(options.inputs.size()) + job.suffix, text));
  }
  KeyOptions keys = job.options;
  if (!job.stopwords.empty()) keys.stopwords = scratch.write("stop", job.stopwords);

  Context context(options);
  KeyRules rules(keys, context);
  const auto source = make_file_source(find_input_files(context), rules.cut_rule(), context);
  rules.start(source->file_names());
  std::vector<Block> blocks = read_blocks(*source, job.block_bytes);

  KeyResult result{map_blocks(rules, blocks)};
  MapMapper mapper(result.counts);
  std::shuffle(blocks.begin(), blocks.end(), std::mt19937(job.block_bytes));
  for (const Block& block : blocks) rules.stitch(block, mapper);
  rules.finish();
  result.report = context.finish();
  return result;
}

std::string random_text(std::mt19937& random, const std::vector<std::string>& parts, int most) {
  std::string text;
  for (auto left = random() % (most + 1); left > 0; --left) text += parts[random() % parts.size()];
  return text;
}

std::string repeated(const std::string& text, std::size_t times) {
  std::string all = text;
  while (all.size() < text.size() * times) all += all;
  all.resize(text.size() * times);
  return all;
}

}  // namespace gpumr::testing
