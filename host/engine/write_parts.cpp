#include "gpumr/host/engine/write_parts.hpp"

#include <vector>

#include "gpumr/host/backend/range_reader.hpp"

namespace gpumr {
namespace {

struct Formatted {
  struct Piece {
    int part;
    std::size_t end;
  };

  Buffer<char> text;
  std::vector<Piece> pieces;
  std::uint64_t lines = 0;

  void fill(RunView records, PartitionPrefix prefix, const FormatRecords& format) {
    text.clear();
    pieces.clear();
    lines = 0;
    while (records.size > 0) {
      const int part = prefix.read(records.key(0));
      std::size_t end = records.size;
      if (prefix.read(records.key(end - 1)) != part) {
        char next[sizeof(part)];
        prefix.write(part + 1, next);
        end = records.lower_bound({next, prefix.size()});
      }
      lines += format(records.slice(0, end), text);
      pieces.push_back({part, text.size()});
      records = records.slice(end, records.size);
    }
  }
};

}  // namespace

void PartSequence::write(int part, std::string_view bytes) {
  if (bytes.empty()) return;
  if (part != part_) {
    close();
    writer_ = output_.open_part(part_ = part);
  }
  writer_->write(bytes);
}

void PartSequence::close() {
  if (const auto writer = std::move(writer_)) writer->close();
}

void write_parts(const Ranges& ranges, PartitionPrefix prefix, const FormatRecords& format,
                 Output& output, Context& context) {
  RangeReader<Formatted> reader(ranges, context, [&](std::size_t range, Run& run, Formatted& item) {
    ranges.load(range, run);
    item.fill(run.view(), prefix, format);
  });
  PartSequence parts(output);
  std::uint64_t lines = 0;
  while (const Formatted* formatted = reader.next()) {
    std::size_t begin = 0;
    for (const auto [part, end] : formatted->pieces) {
      parts.write(part, formatted->text.view().substr(begin, end - begin));
      begin = end;
    }
    lines += formatted->lines;
  }
  parts.close();
  context.record([&](Report& report) { report.reduce_output_records += lines; });
}

}  // namespace gpumr
