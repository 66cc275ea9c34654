#include "spool/batch.h"

#include <utility>

#include "config/text.h"

namespace tacet {
namespace {

constexpr char kHeaderMark = '#';
constexpr char kProvenanceMark = '@';

std::string provenanceLineOf(const std::optional<Provenance>& from) {
  if (!from) return {};
  return kProvenanceMark + from->tenant.text() + " " + from->machine.text() + " " +
         (from->actor ? from->actor->text() : "") + "\n";
}

std::optional<Provenance> provenanceIn(std::string_view words) {
  const auto tenant = Identifier::parse(takeUntil(words, ' '));
  const auto machine = Identifier::parse(takeUntil(words, ' '));
  if (!tenant || !machine) return std::nullopt;
  return Provenance{*tenant, *machine, Identifier::parse(words)};
}

std::string headerLineOf(const LineReader& lines) {
  std::string header(1, kHeaderMark);
  lines.forwards([&header](std::string_view line) {
    if (hasAction(line, LogOpened::kAction) && decodeRecord(line)) header += line;
    return false;
  });
  return header + "\n";
}

/// Returns whether the slice was used up.
bool copySlice(LogSlice& slice, BatchLimits limits, Batch& batch) {
  const auto file = File::openToRead(slice.path);
  if (!file) return true;
  const LineReader lines(*file);
  std::string header = provenanceLineOf(slice.from) + headerLineOf(lines);
  std::int64_t offset = slice.offset ? *slice.offset : offsetOfRecord(lines, slice.first);
  bool filled = false;
  lines.forwards(
      [&](std::string_view line) {
        const auto record = decodeRecord(line);
        if (record && record->log == slice.log && record->seq >= slice.first) {
          if (record->seq > slice.last) return false;
          const auto bytes = std::ssize(batch.text) + std::ssize(header) + std::ssize(line) + 1;
          filled = batch.records > 0 && (batch.records >= limits.records || bytes > limits.bytes);
          if (filled) return false;
          batch.text.append(std::exchange(header, {})).append(line).push_back('\n');
          ++batch.records;
          slice.first = record->seq + 1;
        }
        offset += std::ssize(line) + 1;
        return slice.first <= slice.last;
      },
      offset);
  slice.offset = offset;
  return !filled;
}

}  // namespace

Batch cutBatch(std::deque<LogSlice>& slices, BatchLimits limits) {
  Batch batch;
  while (!slices.empty() && copySlice(slices.front(), limits, batch)) slices.pop_front();
  return batch;
}

void forEachBatched(std::string_view text, const std::function<void(const BatchedRecord&)>& visit) {
  std::optional<Record> first;
  std::optional<Provenance> announced;
  std::optional<Provenance> from;
  while (!text.empty()) {
    const std::string_view line = takeUntil(text, '\n');
    if (line.starts_with(kProvenanceMark)) {
      announced = provenanceIn(line.substr(1));
    } else if (line.starts_with(kHeaderMark)) {
      first = decodeRecord(line.substr(1));
      from = std::exchange(announced, std::nullopt);
    } else if (const auto record = decodeRecord(line)) {
      visit({*record, line, first ? first->as<LogOpened>() : nullptr, from ? &*from : nullptr});
    }
  }
}

std::string_view actionIn(std::string_view line) {
  constexpr std::string_view kKey = R"("action":")";
  line.remove_prefix(std::min(line.find(kKey), line.size() - kKey.size()) + kKey.size());
  return takeUntil(line, '"');
}

void addRangesOf(std::string_view text, LogRanges& ranges) {
  forEachBatched(text, [&ranges](const BatchedRecord& batched) {
    ranges[batched.record.log].add({batched.record.seq, batched.record.seq});
  });
}

Batch withoutLogs(std::string_view text, const std::function<bool(const Identifier& log)>& drop) {
  Batch kept;
  std::string announced;
  std::string header;
  while (!text.empty()) {
    const std::string_view line = takeUntil(text, '\n');
    if (line.starts_with(kProvenanceMark)) {
      announced = std::string(line) + "\n";
    } else if (line.starts_with(kHeaderMark)) {
      header = std::exchange(announced, {}) + std::string(line) + "\n";
    } else if (const auto record = decodeRecord(line); record && !drop(record->log)) {
      kept.text.append(std::exchange(header, {})).append(line).push_back('\n');
      ++kept.records;
    }
  }
  return kept;
}

}  // namespace tacet
