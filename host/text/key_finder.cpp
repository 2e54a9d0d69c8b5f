#include "gpumr/host/text/key_finder.hpp"

#include <algorithm>
#include <array>
#include <cstring>

#include "gpumr/host/cpu/scanner.hpp"
#include "gpumr/host/text/key_plan.hpp"
#include "gpumr/host/text/pass_chain.hpp"
#include "gpumr/host/text/wide_scan.hpp"

namespace gpumr {
namespace {

using Take = std::function<void(const Spans&)>;

// Finds the n-grams of token text that comes in pieces. With spaces between the tokens, each n-gram
// is a slice of the text.
class NgramJoiner {
 public:
  NgramJoiner(std::size_t n, MemoryBudget& memory) : n_(n), lease_(memory) {}

  void forget_line() { held_ = 0; }

  void add(Text tokens, const Take& take) {
    const std::uint32_t base = keep_held_tokens();
    joined_.append(tokens);
    lease_.resize(joined_.allocated_bytes());
    for (std::size_t at = 0; at < tokens.size(); at += kStepBytes) {
      const std::size_t count = join(tokens.substr(at, kStepBytes), base + at);
      if (count > 0) take({joined_.view(), bounds_.data(), count});
    }
    held_ = std::min(held_, n_ - 1);
    if (held_ == 0 && joined_.allocated_bytes() > kKeptBytes) {
      joined_ = {};
      lease_.resize(0);
    }
  }

 private:
  static constexpr std::size_t kStepBytes = 4096;
  static constexpr std::size_t kKeptBytes = 8 * kOversizedBytes;

  std::uint32_t& start_of(std::size_t token) { return starts_[token % starts_.size()]; }

  // Moves the tokens that later n-grams need to the front, and returns their bytes.
  std::uint32_t keep_held_tokens() {
    const std::uint32_t dropped = start_of(next_ - held_);
    for (std::uint32_t& start : starts_) start -= dropped;
    const std::uint32_t kept = start_of(next_);
    if (dropped > 0 && kept > 0) std::memmove(joined_.data(), joined_.data() + dropped, kept);
    joined_.resize(kept);
    return kept;
  }

  // `step` has been copied to `joined_` at `base`. Returns the number of n-grams that end in it.
  std::size_t join(Text step, std::uint32_t base) {
    // Copies, since the compiler must assume that writing text changes any member.
    char* const joined = joined_.data();
    const std::size_t n = n_;
    std::size_t next = next_;
    std::size_t held = held_;
    std::size_t count = 0;
    WideScan::for_each(step, IsLineEnd{}, [&](const char* delimiter) {
      const std::uint32_t end = base + (delimiter - step.data());
      joined[end] = ' ';
      held = (held + 1) * (*delimiter == kTokenEnd);
      start_of(++next) = end + 1;
      bounds_[2 * count] = start_of(next - n);
      bounds_[2 * count + 1] = end;
      count += held >= n;
    });
    next_ = next;
    held_ = held;
    return count;
  }

  std::size_t n_;
  Buffer<char> joined_;
  Lease lease_;
  std::array<std::uint32_t, 2 * kMaxNgram> starts_{};  // of the last tokens and line ends
  std::size_t next_ = 0;                               // how many of those there have been
  std::size_t held_ = 0;                               // tokens since the last line end
  std::array<std::uint32_t, 2 * kStepBytes> bounds_;
};

class KeyFinder : public RecordFinder {
 public:
  explicit KeyFinder(const KeyRules& rules)
      : rules_(rules), chain_(rules), joiner_(rules.plan().ngram, rules.context().memory()) {
    if (rules.plan().records != Records::none) {
      scanner_ = make_scanner(rules.plan().records);
    } else if (rules.plan().ngram == 1) {
      scanner_ = make_token_scanner();
    }
  }

  void find(const Block& block, const Take& take) override {
    const char* origin = nullptr;
    const Take take_checked = [&](const Spans& keys) {
      if (keys.text.size() > kMaxKeyBytes) refuse_long_keys(keys, block, origin);
      take(keys);
    };
    joiner_.forget_line();
    const Tally tally = chain_.run(block, block.text, [&](Text made, const char* piece) {
      origin = piece;
      if (scanner_) {
        scanner_->find({.text = made}, take_checked);
      } else {
        joiner_.add(made, take_checked);
      }
    });
    if (tally.fault != Fault::none) {
      throw_fault(tally.fault, rules_.position_of(block, tally.fault_at));
    }
    rules_.add_lines(tally);
  }

 private:
  void refuse_long_keys(const Spans& keys, const Block& block, const char* origin) const {
    for (std::size_t at = 0; at < keys.size; ++at) {
      if (keys[at].size() <= kMaxKeyBytes) continue;
      const bool in_block = keys.text.data() == block.text.data();
      throw_fault(Fault::key_too_long,
                  rules_.position_of(block, in_block ? keys[at].data() : origin));
    }
  }

  const KeyRules& rules_;
  PassChain chain_;
  std::unique_ptr<RecordFinder> scanner_;
  NgramJoiner joiner_;
};

}  // namespace

std::unique_ptr<RecordFinder> make_key_finder(const KeyRules& rules) {
  return std::make_unique<KeyFinder>(rules);
}

}  // namespace gpumr
