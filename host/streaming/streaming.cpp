#include "gpumr/host/streaming/streaming.hpp"

#include <fmt/core.h>
#include <sys/resource.h>

#include <atomic>
#include <climits>

#include "gpumr/host/base/machine.hpp"
#include "gpumr/host/count/counts.hpp"
#include "gpumr/host/engine/run_job.hpp"
#include "gpumr/host/streaming/aggregate.hpp"
#include "gpumr/host/streaming/launcher.hpp"

namespace gpumr::streaming {
namespace {

// Both ends of three pipes, an input and a part; and what the job itself keeps open.
constexpr rlim_t kTaskDescriptors = 8;
constexpr rlim_t kJobDescriptors = 20;

Options within_descriptor_limit(Options options) {
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  const rlim_t spare = limit.rlim_cur - std::min(limit.rlim_cur, kJobDescriptors);
  const unsigned wanted = options.threads != 0 ? options.threads : usable_cpus();
  options.threads = static_cast<unsigned>(std::clamp<rlim_t>(spare / kTaskDescriptors, 1, wanted));
  return options;
}

// Every worker's way into one shuffle.
class ShuffleInput {
 public:
  ShuffleInput(Shuffle& shuffle, const LineFormat& format, const ShuffleRules& rules, int groups,
               Context& context)
      : shuffle_(shuffle),
        format_(format),
        rules_(rules),
        groups_(groups),
        budget_(context.memory()),
        doors_(context.threads()) {}

  TakeLines taker(unsigned worker, GroupChoice choice, std::string source) {
    Door& door = doors_[worker];
    if (!door.mapper) {
      door.mapper = shuffle_.make_mapper();
      door.encoder.emplace(format_, rules_, groups_, *door.mapper, budget_);
    }
    return [&door, choice, source = std::move(source)](Text lines) {
      door.encoder->add(lines, choice, source);
    };
  }

  std::unique_ptr<Ranges> finish() {
    for (const Door& door : doors_) {
      if (door.mapper) door.mapper->flush();
    }
    doors_.clear();
    return shuffle_.finish();
  }

 private:
  struct alignas(64) Door {
    std::unique_ptr<Mapper> mapper;
    std::optional<RecordEncoder> encoder;
  };

  Shuffle& shuffle_;
  const LineFormat& format_;
  const ShuffleRules& rules_;
  int groups_;
  const MemoryBudget& budget_;
  std::vector<Door> doors_;
};

void feed(GroupReader& reader, Child child) {
  for (std::string_view lines = reader.next_lines(); !lines.empty() && child.write(lines);) {
    lines = reader.next_lines();
  }
  child.finish();
}

class Phases {
 public:
  Phases(const Job& job, const std::vector<Split>& splits, const GpuSupport* gpu, Output& output,
         Context& context)
      : job_(job),
        splits_(splits),
        gpu_(gpu),
        output_(output),
        context_(context),
        launcher_(job, splits, context),
        writers_(output.takes_parts_at_once() ? context.threads() : 1) {}

  void run() {
    if (job_.reducers == 0) {
      map_only();
    } else {
      reduce(*(job_.combiner.empty() ? map(job_.reducers) : map_and_combine()));
    }
    launcher_.finish();
    context_.record([&](Report& report) { report.reduce_output_records = written_records_; });
  }

 private:
  void for_each_split(unsigned workers, const std::function<void(const TaskId&)>& work) {
    std::atomic<std::size_t> next = 0;
    workers = static_cast<unsigned>(std::min<std::size_t>(workers, splits_.size()));
    context_.run_workers(workers, [&](unsigned worker) {
      for (std::size_t at = next++; at < splits_.size(); at = next++) {
        context_.cancel().check();
        work({Role::mapper, static_cast<int>(at), worker});
      }
    });
  }

  void run_mapper(const TaskId& task, const TakeLines& take) {
    const Split& split = splits_[task.number];
    if (job_.mapper.empty()) {
      return read_split(split, job_.offset_separator, context_, [&](Text lines) {
        take(lines);
        return true;
      });
    }
    Child child = launcher_.start(task, take);
    read_split(split, job_.offset_separator, context_,
               [&](Text lines) { return child.write(lines.view()); });
    child.finish();
  }

  // On standard output, the phase that writes has the name that hides the progress bar.
  void begin_writing(const char* phase) {
    context_.begin_phase(output_.takes_parts_at_once() ? phase : "write");
  }

  void map_only() {
    begin_writing("map");
    for_each_split(writers_, [&](const TaskId& task) {
      PartLines part(output_, task.number, job_.output_separator);
      run_mapper(task, [&](Text lines) { part.add_lines(lines, job_.map_output); });
      written_records_ += part.close();
    });
    context_.record([&](Report& report) {
      report.backend = "cpu";
      report.backend_reason = "a job without reducers has no shuffle";
      report.map_output_records = written_records_;
    });
  }

  // With more groups than reducers, each task has groups of its own. The shuffle is not told the
  // input's size, which says little of the output's, so it turns to a GPU only if it lags.
  std::unique_ptr<Ranges> map(int groups) {
    Shuffle shuffle(add_counts_program({}, gpu_), {}, context_);
    ShuffleInput input(shuffle, job_.map_output, job_.shuffle, groups, context_);
    for_each_split(context_.threads(), [&](const TaskId& task) {
      const GroupChoice choice{groups > job_.reducers ? task.number * job_.reducers : 0,
                               job_.reducers};
      run_mapper(task, input.taker(task.worker, choice, launcher_.input_name(task)));
    });
    return input.finish();
  }

  // One shuffle sorts each partition of each task's output, and a second what is made of them.
  std::unique_ptr<Ranges> map_and_combine() {
    if (splits_.size() * job_.reducers > INT_MAX) {
      throw UsageError(
          fmt::format("-combiner: {} map tasks and {} reducers need too many; leave it out",
                      splits_.size(), job_.reducers));
    }
    const int groups = std::max(static_cast<int>(splits_.size()), 1) * job_.reducers;
    std::unique_ptr<Ranges> mapped = map(groups);
    context_.begin_phase("combine");
    if (context_.memory().available() < context_.memory().limit() / 2) {
      mapped = move_to_disk(std::move(mapped), context_);
    }
    Shuffle shuffle(add_counts_program({}, nullptr), {.secondary = true}, context_);
    ShuffleInput input(shuffle, job_.reduce_output, job_.shuffle, job_.reducers, context_);
    const RecordDecoder decoder(job_.shuffle, groups, job_.reduce_input_separator);
    GroupSchedule(*mapped, groups, decoder, context_.threads(), context_)
        .run(false, [&](int group, bool /*is_empty*/, GroupReader& reader, unsigned worker) {
          const TaskId task{Role::combiner, group / job_.reducers, worker};
          feed(reader, launcher_.start(task, input.taker(worker, {.first = group % job_.reducers},
                                                         launcher_.input_name(task))));
        });
    mapped.reset();
    return input.finish();
  }

  void reduce(const Ranges& ranges) {
    begin_writing("reduce");
    const bool has_command = !job_.reducer.empty();
    const RecordDecoder decoder(job_.shuffle, job_.reducers,
                                has_command       ? job_.reduce_input_separator
                                : job_.aggregates ? kAggregateSeparator
                                                  : job_.output_separator);
    GroupSchedule(ranges, job_.reducers, decoder, writers_, context_)
        .run(has_command, [&](int partition, bool is_empty, GroupReader& reader, unsigned worker) {
          PartLines part(output_, partition, job_.output_separator);
          if (has_command) {
            // Hadoop discards what a reducer with no input prints.
            feed(reader, launcher_.start({Role::reducer, partition, worker}, [&](Text lines) {
              if (!is_empty) part.add_lines(lines, job_.reduce_output);
            }));
          } else if (job_.aggregates) {
            aggregate(reader, part);
          } else {
            for (std::string_view lines; !(lines = reader.next_lines()).empty();)
              part.add_finished(lines);
            written_records_ += reader.records();
          }
          written_records_ += part.close();
        });
  }

  const Job& job_;
  const std::vector<Split>& splits_;
  const GpuSupport* gpu_;
  Output& output_;
  Context& context_;
  Launcher launcher_;
  unsigned writers_;
  std::atomic<std::uint64_t> written_records_ = 0;
};

}  // namespace

Report run_streaming(const Job& job, const Options& options, const GpuSupport* gpu) {
  return run_job(within_descriptor_limit(options), [&](Context& context) {
    for (const std::string& notice : job.notices) context.notice(notice);
    const std::vector<InputFile> files = find_input_files(context, job.enters_subfolders);
    const std::vector<Split> splits = plan_splits(files, job.splits, context);
    const auto output = open_output("part-", context);
    Phases(job, splits, gpu, *output, context).run();
    const int parts = job.reducers == 0 ? static_cast<int>(splits.size()) : job.reducers;
    output->commit(job.lazy_output ? 0 : parts);
  });
}

}  // namespace gpumr::streaming
