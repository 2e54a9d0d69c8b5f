#include "gpumr/host/text/pass_chain.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "gpumr/host/text/key_plan.hpp"
#include "gpumr/host/text/wide_scan.hpp"

namespace gpumr {
namespace {

// A piece and what the passes make of it leave most of the second-level cache to the table.
constexpr std::size_t kPieceBytes = 16 * kKiB;
// Only a key that repeats the fields of a long line is larger. Refusing it keeps offsets in 32
// bits.
constexpr std::size_t kLargestPieceBytes = 4 * kMaxLineBytes;

// Out of line, so that each pass's loop gets the registers to itself.
template <class OnePass>
[[gnu::noinline]] char* run_pass(const OnePass& pass, Text piece, void* scratch, char* out,
                                 Tally& tally) {
  return pass.template run<WideScan>(piece, scratch, out, tally);
}

std::size_t cut_from(const Pass& pass, Text text, std::size_t from, std::size_t limit) {
  if (from >= limit) return limit;
  return std::visit(
      [&](const auto& one) { return one.template next_cut<WideScan>(text, from, limit); }, pass);
}

// An oversized piece has no cut inside.
Text first_piece(const Pass& pass, Text text) {
  const std::size_t end =
      cut_from(pass, text, kPieceBytes, std::min(text.size(), kOversizedBytes + 1));
  if (end <= kOversizedBytes) return text.substr(0, end);
  std::size_t last = 0;
  for (std::size_t cut = 0; cut < kPieceBytes; cut = cut_from(pass, text, cut + 1, kPieceBytes)) {
    last = cut;
  }
  return text.substr(0, last > 0 ? last : cut_from(pass, text, end, text.size()));
}

}  // namespace

PassChain::PassChain(const KeyRules& rules) : rules_(rules), stages_(rules.plan().passes.size()) {
  for (Stage& stage : stages_) stage.lease = Lease(rules.context().memory());
}

Tally PassChain::run(const Block& block, Text part, const Sink& sink) {
  Call call{block, sink, {}, part.data()};
  feed(0, part, call);
  return call.tally;
}

std::size_t PassChain::next_cut(Text text, std::size_t from, std::size_t limit) const {
  return cut_from(rules_.plan().passes.front(), text, from, limit);
}

void PassChain::feed(std::size_t index, Text text, Call& call) {
  if (index == stages_.size()) return call.sink(text, call.origin);
  while (!text.empty() && call.tally.fault == Fault::none) {
    const Text piece = first_piece(rules_.plan().passes[index], text);
    text = text.substr(piece.size());
    if (index == 0) call.origin = piece.data();
    if (piece.size() > kLargestPieceBytes) return call.tally.fail(Fault::key_too_long, call.origin);
    const Text made = rewrite(index, piece, call);
    if (!made.empty() && call.tally.fault == Fault::none) feed(index + 1, made, call);
    if (piece.size() > kOversizedBytes)
      stages_[index] = {.lease = Lease(rules_.context().memory())};
  }
}

Text PassChain::rewrite(std::size_t index, Text piece, Call& call) {
  Stage& stage = stages_[index];
  MemoryBudget& memory = rules_.context().memory();
  const bool oversized = piece.size() > kOversizedBytes;
  const auto rewrite_with = [&](const auto& pass) {
    const std::size_t scratch_bytes = pass.scratch_bytes(piece.size());
    std::unique_lock<std::mutex> turn;
    if (oversized) {
      const Position where = rules_.position_of(call.block, call.origin);
      memory.require(std::max(scratch_bytes, piece.size()), MemoryBudget::kLongRecordShare,
                     fmt::format("{}: the unbroken text at byte {}", printable(where.file.view()),
                                 where.offset));
      memory.make_room(scratch_bytes + piece.size());
      turn = rules_.take_long_record_turn();
    }
    stage.out.reserve(piece.size() * pass.output_per_byte());
    stage.scratch.reserve(scratch_bytes);
    // Pages count once they are touched, and output seldom comes near its bound.
    stage.lease.resize(std::max(stage.lease.bytes(), scratch_bytes + piece.size()));
    char* const end = run_pass(pass, piece, stage.scratch.data(), stage.out.data(), call.tally);
    const Text made(stage.out.data(), end - stage.out.data());
    if (oversized) {
      stage.scratch = {};
      stage.lease.resize(made.size());
    }
    return made;
  };
  return std::visit(rewrite_with, rules_.plan().passes[index]);
}

}  // namespace gpumr
