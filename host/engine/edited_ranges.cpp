#include "gpumr/host/engine/edited_ranges.hpp"

#include <algorithm>

namespace gpumr {
namespace {

using Edit = std::function<void(std::size_t, Run&)>;

class EditedRanges final : public Ranges {
 public:
  EditedRanges(std::unique_ptr<Ranges> source, Edit edit, std::size_t most)
      : edit_(std::move(edit)), source_(std::move(source)), most_(most) {}

  std::size_t size() const override { return std::min(source_->size(), most_); }
  std::size_t largest_range_bytes() const override { return source_->largest_range_bytes(); }
  void load(std::size_t range, Run& run) const override {
    source_->load(range, run);
    edit_(range, run);
  }

 private:
  Edit edit_;
  std::unique_ptr<Ranges> source_;
  std::size_t most_;
};

}  // namespace

std::unique_ptr<Ranges> edit_ranges(std::unique_ptr<Ranges> source, Edit edit, std::size_t most) {
  return std::make_unique<EditedRanges>(std::move(source), std::move(edit), most);
}

}  // namespace gpumr
