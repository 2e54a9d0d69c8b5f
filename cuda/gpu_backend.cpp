// Joins the parts: mappers send input through Lanes to the Staging, which feeds the Collector.
#include <algorithm>
#include <memory>
#include <vector>

#include "gpumr/cuda/collector.hpp"
#include "gpumr/cuda/merger.hpp"
#include "gpumr/cuda/staging.hpp"

namespace gpumr::gpu {
namespace {

class GpuMapper final : public Mapper {
 public:
  GpuMapper(Staging& staging, Lanes::Loan lane, const MemoryPlan& plan, const JobShape& shape,
            MemoryBudget& budget)
      : staging_(staging), lane_(std::move(lane)), plan_(plan), shape_(shape), lease_(budget) {
    pending_.value_bytes = shape.layout.value_bytes;
  }

  std::span<char> space() override { return lane_->space().first(plan_.block_bytes); }

  void map(const Block& block) override {
    if (shape_.records != Records::none) staging_.put(block, *lane_);
  }

  // Each batch takes a launch, so a few records wait for more.
  void add(RunView records) override {
    if (records.bytes() >= plan_.batch_bytes / 4) return send(records);
    pending_.append(records);
    lease_.resize(pending_.allocated_bytes());
    if (pending_.view().bytes() >= plan_.batch_bytes / 2) flush();
  }

  void flush() override {
    send(pending_.view());
    pending_.clear();
  }

 private:
  void send(RunView records) {
    if (records.size > 1 && records.bytes() > plan_.batch_bytes) {
      send(records.slice(0, records.size / 2));
      send(records.slice(records.size / 2, records.size));
    } else if (records.size > 0) {
      staging_.put(records, *lane_);
    }
  }

  Staging& staging_;
  Lanes::Loan lane_;
  const MemoryPlan& plan_;
  const JobShape& shape_;
  Run pending_;
  Lease lease_;
};

// The files' names on the device, for Origins.
struct DeviceNames {
  DeviceArray<char> bytes;
  DeviceArray<std::size_t> ends;

  DeviceNames(Stream& stream, const FileNames* names) {
    if (names == nullptr) return;
    std::string joined;
    std::vector<std::size_t> offsets{0};
    for (const std::string& name : *names) offsets.push_back((joined += name).size());
    bytes = DeviceArray<char>(stream, joined);
    ends = DeviceArray<std::size_t>(stream, offsets);
  }
};

class GpuBackend final : public Backend, Staging::Consumer {
 public:
  GpuBackend(const MakeJobKernels& make_kernels, const MakeDeviceFinder& make_finder,
             BackendSetup setup)
      : setup_(std::move(setup)),
        context_(*setup_.context),
        device_(context_.options()),
        stream_(device_),
        job_(make_kernels(stream_)),
        finder_(make_finder                               ? make_finder(stream_)
                : job_->shape().records == Records::lines ? make_line_finder(stream_)
                                                          : nullptr),
        names_(stream_, job_->shape().wants_position ? setup_.file_names : nullptr),
        plan_({device_.limit_bytes() - device_.live_bytes(), scratch_per_byte(),
               device_.multiprocessors() * job_->shape().blocks_per_multiprocessor,
               setup_.expected_bytes},
              context_),
        lanes_(device_, plan_.pinned_bytes, context_.memory()),
        collector_(stream_, *job_, plan_, lanes_, setup_),
        merger_(*job_, lanes_, plan_.record_bytes),
        staging_(device_, plan_, *this, context_) {
    lanes_.borrow();  // fails now if the system pins no memory
  }

  std::unique_ptr<Mapper> make_mapper() override {
    return std::make_unique<GpuMapper>(staging_, lanes_.borrow(), plan_, job_->shape(),
                                       context_.memory());
  }

  // On the host it holds only buffers, which keep to their share.
  void relieve() override {}

  MapTotals end_map() override {
    staging_.drain();
    return collector_.totals();
  }

  std::unique_ptr<Ranges> finish(CountFilter filter) override {
    auto ranges = collector_.finish(filter);
    report_peak();
    return ranges;
  }

  void merge(std::span<const RunView> slices, Run& merged) override {
    context_.cancel().check();
    merger_.merge(slices, merged);
    report_peak();
  }

 private:
  void map(const DeviceBlock& block) override {
    DeviceArray<Segment> segments;
    if (job_->shape().wants_position) segments = DeviceArray<Segment>(stream_, block.segments);
    const Origins origins{segments.data(), segments.size(), names_.bytes.data(),
                          names_.ends.data()};
    const auto map_text = [&](const char* text, const std::uint32_t* bounds, std::size_t size) {
      const auto [fault, offset] =
          collector_.map({text, bounds, static_cast<std::uint32_t>(size), origins});
      if (fault == Fault::none) return;
      const std::size_t in_block = finder_ ? finder_->block_offset_of(offset) : offset;
      throw_fault(fault, position_in(block.segments, in_block, *setup_.file_names));
    };
    if (!finder_) return map_text(block.text, nullptr, block.size);
    finder_->find(block, [&](const DeviceSpans& spans) {
      if (spans.size > 0) map_text(spans.text, spans.bounds, spans.size);
    });
    stream_.wait();
  }

  void add(const RecordBatch& batch) override { collector_.add(batch); }

  void expect_oversized(std::size_t bytes) override {
    collector_.leave_free(bytes * (1 + scratch_per_byte()));
  }

  std::size_t scratch_per_byte() const { return finder_ ? finder_->scratch_per_byte() : 0; }

  void report_peak() {
    const std::uint64_t peak = device_.peak_bytes();
    context_.record([&](Report& report) {
      report.peak_gpu_memory_bytes = std::max(report.peak_gpu_memory_bytes, peak);
    });
  }

  const BackendSetup setup_;
  Context& context_;
  Device device_;
  Stream stream_;
  std::unique_ptr<JobKernels> job_;
  std::unique_ptr<DeviceFinder> finder_;
  DeviceNames names_;
  MemoryPlan plan_;
  Lanes lanes_;
  Collector collector_;
  DeviceMerger merger_;
  Staging staging_;  // last, so that its thread ends first
};

}  // namespace

std::unique_ptr<Backend> start_backend(const MakeJobKernels& make_kernels,
                                       const MakeDeviceFinder& make_finder,
                                       const BackendSetup& setup) try {
  const Trace trace("start");
  return std::make_unique<GpuBackend>(make_kernels, make_finder, setup);
} catch (const Error& error) {
  throw GpuUnusable(error.what());
}

}  // namespace gpumr::gpu
