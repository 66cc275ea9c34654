#include "spool/entry.h"

#include "config/text.h"

namespace tacet {
namespace {

constexpr std::size_t kIdDigits = 16;
constexpr std::int64_t kLiveMs = 60'000;

std::string idOf(std::string_view text) {
  return sha256(text).text().substr(0, kIdDigits);
}

}  // namespace

Entry Entry::describing(const Batch& batch, Timestamp made, QueueState state, std::string_view mark) {
  const Entry entry{
      .made = made, .id = idOf(batch.text), .records = batch.records, .bytes = std::ssize(batch.text)};
  return entry.moved(state, mark);
}

std::optional<Entry> Entry::named(QueueState state, const std::string& name) {
  std::string_view rest = name;
  const auto made = parseInteger(takeUntil(rest, '.'));
  const auto id = takeUntil(rest, '.');
  const auto records = parseInteger(takeUntil(rest, '.'));
  const auto bytes = parseInteger(takeUntil(rest, '.'));
  const auto plausible = [](std::optional<std::int64_t> n) { return n >= 0 && n < std::int64_t{1} << 47; };
  if (!plausible(made) || id.size() != kIdDigits || !plausible(records) || !plausible(bytes) ||
      rest.empty()) {
    return std::nullopt;
  }
  return Entry{state, name, {*made}, std::string(id), *records, *bytes, std::string(rest)};
}

Entry Entry::stray(QueueState state, const std::string& name, Timestamp modified, std::int64_t bytes) {
  return {state, name, modified, idOf(name), 0, bytes, std::string(kCorruptMark)};
}

Entry Entry::moved(QueueState to, std::string_view newMark) const {
  Entry entry = *this;
  entry.state = to;
  entry.mark = newMark;
  entry.name = std::to_string(made.ms) + "." + id + "." + std::to_string(records) + "." +
               std::to_string(bytes) + "." + entry.mark;
  return entry;
}

bool Entry::matches(std::string_view text) const {
  return idOf(text) == id;
}

bool Entry::live(Timestamp now) const {
  return state == QueueState::Pending && mark == kLiveMark && std::abs(now.ms - made.ms) < kLiveMs;
}

}  // namespace tacet
