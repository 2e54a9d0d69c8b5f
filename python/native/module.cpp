// gpumr._engine, whose names gpumr/_engine.pyi describes.
#include <nanobind/nanobind.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <cmath>

#include "gil.hpp"
#include "gpumr/host/base/machine.hpp"
#include "job.hpp"
#include "shares.hpp"

namespace nb = nanobind;

namespace gpumr::python {
namespace {

// How much of an iterable is gathered between two looks at the engine and at signals.
constexpr std::size_t kGatheredBytes = 512 * kKiB;

std::string to_string(nb::handle bytes) {
  const auto checked = nb::cast<nb::bytes>(bytes);
  return {checked.c_str(), checked.size()};
}

nb::bytes to_bytes(const std::string& text) { return nb::bytes(text.data(), text.size()); }

void check_signals() {
  if (PyErr_CheckSignals() != 0) throw nb::python_error();
}

// Calls `work(poll)` without the GIL.
template <class Work>
auto interruptibly(Work&& work) {
  check_signals();
  ReleasedGil gil;
  return work(Poll([&] { gil.hold_for(check_signals); }));
}

void set_option(Settings& settings, const std::string& name, const nb::bytes& value) {
  for (const cli::OptionGroup& group : settings.option_groups()) {
    const auto found = std::ranges::find(group.options, name, &cli::Option::name);
    if (found != group.options.end()) return found->apply(to_string(value));
  }
  throw nb::key_error(name.c_str());
}

nb::list list_options() {
  nb::list all;
  Settings settings;
  for (const cli::OptionGroup& group : settings.option_groups()) {
    for (const cli::Option& known : group.options) {
      all.append(nb::make_tuple(group.title, known.name, known.value, known.choices));
    }
  }
  return all;
}

nb::tuple share_input(const Settings& settings, const ShareLimits& limits) {
  const Shares shares =
      interruptibly([&](const Poll& poll) { return share_files(settings.options, limits, poll); });
  nb::list tasks;
  for (const std::vector<InputFile>& task : shares.tasks) {
    nb::list ranges;
    for (const InputFile& file : task) {
      ranges.append(nb::make_tuple(to_bytes(file.path), file.begin, file.end));
    }
    tasks.append(ranges);
  }
  nb::list left_over;
  for (const std::string& path : shares.for_hadoop) left_over.append(to_bytes(path));
  return nb::make_tuple(tasks, left_over, shares.notices);
}

nb::tuple probe_gpu(std::size_t device) {
  if (builtin_gpu() == nullptr) return nb::make_tuple(0, "gpumr was built without CUDA");
  const GpuInventory found = builtin_gpu()->inventory();
  if (device < found.devices.size()) {
    return nb::make_tuple(found.devices[device].memory_bytes, found.devices[device].problem);
  }
  return nb::make_tuple(0, found.problem.empty() ? "CUDA sees no such device" : found.problem);
}

// Returns false for an object that is neither a text nor a null.
bool add_text(nb::handle item, ColumnBuilder& builder) {
  PyObject* object = item.ptr();
  nb::object encoded;
  if (PyUnicode_Check(object)) {
    if (PyUnicode_IS_COMPACT_ASCII(object)) {
      builder.add({static_cast<const char*>(PyUnicode_DATA(object)),
                   static_cast<std::size_t>(PyUnicode_GET_LENGTH(object))});
      return true;
    }
    // PyUnicode_AsUTF8 would leave a copy in the caller's string.
    encoded = nb::steal(PyUnicode_AsEncodedString(object, "utf-8", "surrogateescape"));
    if (!encoded.is_valid()) throw nb::python_error();
    object = encoded.ptr();
  }
  if (PyBytes_Check(object)) {
    builder.add({PyBytes_AS_STRING(object), static_cast<std::size_t>(PyBytes_GET_SIZE(object))});
    return true;
  }
  return item.is_none() || (PyFloat_Check(object) && std::isnan(PyFloat_AS_DOUBLE(object)));
}

// A Job that never waits while it holds the GIL: releasing an Arrow array may need that.
class PythonJob {
 public:
  explicit PythonJob(const Settings& settings) : job_(std::in_place, settings) {}
  ~PythonJob() { close(); }

  void close() {
    const ReleasedGil released;
    job_.reset();
  }
  Job& job() { return job_.value(); }

  bool feed_array(const nb::capsule& schema, const nb::capsule& array, std::size_t held_bytes) {
    auto column = import_column(*static_cast<ArrowSchema*>(schema.data("arrow_schema")),
                                *static_cast<ArrowArray*>(array.data("arrow_array")));
    if (!column) return false;
    feed(std::move(column), held_bytes);
    return true;
  }

  nb::object feed_items(nb::handle iterator) {
    for (;;) {
      ColumnBuilder builder;
      nb::object item;
      bool is_text = true;
      // Nulls take no room, so the items are counted too.
      for (std::size_t items = 0; is_text && builder.held_bytes() + items < kGatheredBytes;
           ++items) {
        item = nb::steal(parking_at_exit([&] { return PyIter_Next(iterator.ptr()); }));
        if (!item.is_valid() && PyErr_Occurred() != nullptr) throw nb::python_error();
        is_text = item.is_valid() && add_text(item, builder);
      }
      const std::size_t held_bytes = builder.held_bytes();
      feed(std::move(builder).finish(), held_bytes);
      if (!is_text) return item.is_valid() ? item : nb::none();
    }
  }

  std::optional<Batch> next() {
    return interruptibly([&](const Poll& poll) { return job().next(poll); });
  }

 private:
  void feed(std::shared_ptr<const TextColumn> column, std::size_t held_bytes) {
    interruptibly([&](const Poll& poll) { job().feed(std::move(column), held_bytes, poll); });
  }

  std::optional<Job> job_;
};

template <class T>
nb::tuple address_of(const Buffer<T>& buffer) {
  return nb::make_tuple(reinterpret_cast<std::uintptr_t>(buffer.data()), buffer.size() * sizeof(T));
}

void set_error(const char* kind, const Error& error, int code = 0) {
  const nb::object raised =
      nb::module_::import_("gpumr._errors").attr("from_engine")(kind, error.what(), code);
  PyErr_SetObject(raised.type().ptr(), raised.ptr());
}

void translate(const std::exception_ptr& failure, void* /*payload*/) {
  try {
    std::rethrow_exception(failure);
  } catch (const UsageError& error) {
    set_error("usage", error);
  } catch (const SystemError& error) {
    set_error("system", error, error.code());
  } catch (const Error& error) {
    set_error("job", error);
  }
}

void bind_settings(nb::module_& module) {
  nb::class_<Settings>(module, "Settings")
      .def(nb::init<>())
      .def("set", set_option)
      .def("add_path",
           [](Settings& with, const nb::bytes& path) {
             with.options.inputs.push_back(to_string(path));
           })
      .def("add_range",
           [](Settings& with, const nb::bytes& path, std::uint64_t begin, std::uint64_t end) {
             with.ranges.push_back({.path = to_string(path), .begin = begin, .end = end});
           })
      .def(
          "read_texts",
          [](Settings& with, std::optional<std::uint64_t> expected_bytes) {
            with.reads_texts = true;
            with.expected_text_bytes = expected_bytes;
          },
          nb::arg().none())
      .def("make_partial", [](Settings& with) { with.keys.partial = true; })
      .def("share_files", [](const Settings& with, std::size_t slots, std::size_t tasks) {
        return share_input(with, {slots, tasks});
      });
}

void bind_job(nb::module_& module) {
  nb::class_<Batch>(module, "Batch")
      .def_prop_ro("rows", [](const Batch& batch) { return batch.run.size(); })
      .def_ro("is_utf8", &Batch::is_utf8)
      .def("buffers", [](const Batch& batch) {
        return nb::make_tuple(address_of(batch.run.offsets), address_of(batch.run.keys),
                              address_of(batch.run.values), address_of(batch.parts));
      });
  nb::class_<PythonJob>(module, "Job")
      .def(nb::init<const Settings&>())
      .def("feed_array", &PythonJob::feed_array)
      .def("feed_items", &PythonJob::feed_items)
      .def("next", &PythonJob::next)
      .def("close", &PythonJob::close)
      .def("notices", [](PythonJob& self) { return self.job().report().notices; })
      .def("counters", [](PythonJob& self) { return self.job().report().counters; })
      .def("chart", [](PythonJob& self) { return self.job().chart(); })
      .def("partitions", [](PythonJob& self) { return self.job().partitions(); });
}

}  // namespace
}  // namespace gpumr::python

NB_MODULE(_engine, module) {
  using namespace gpumr::python;
  nb::set_leak_warnings(false);  // tables may outlive the interpreter's own cleanup
  nb::register_exception_translator(translate);
  module.attr("version") = GPUMR_VERSION;
  module.def("list_options", list_options);
  module.def("probe_gpu", probe_gpu);
  module.def("check_lines", [](const nb::bytes& head, const nb::bytes& name) {
    check_lines(to_string(head), to_string(name));
  });
  module.def("free_memory_bytes", [] { return gpumr::free_memory_bytes(); });
  module.def("usable_cpus", [] { return gpumr::usable_cpus(); });
  bind_settings(module);
  bind_job(module);
}
