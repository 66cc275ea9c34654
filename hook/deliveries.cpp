#include "hook/deliveries.h"

#include <unistd.h>

#include <algorithm>

#include "config/text.h"

namespace tacet {
namespace {

// An entry is a line: part of the event's keyed digest, a space, and how often the latest prompt came. That
// is 0 until one has come. A blank line stands before the latest event that divided turns.
constexpr std::size_t kEntryDigits = 16;
/// About 400 entries. An event's deliveries are only as far apart as there are calls that start together.
constexpr std::int64_t kListTailBytes = 8 << 10;

File openDeliveryList(const std::string& path) {
  if (!pathExists(path)) {
    makeFolders(parentOf(path), Durability::Unsynced);
    createMarker(path);
  }
  return File::openToAppend(path);
}

bool dividesTurns(EventKind kind) {
  return kind == EventKind::SessionStart || kind == EventKind::Prompt || kind == EventKind::Stop ||
         kind == EventKind::StopFailure || kind == EventKind::SessionEnd;
}

}  // namespace

EventArrival::EventArrival(const Layout& layout, const Identifier& session, const SessionKey& key,
                           const HookEvent& event)
    : list_(openDeliveryList(layout.sessionCache(session) + "/deliveries")) {
  const std::string name =
      key.digest("delivery", "", event.occurrence.value_or(Hash{})).value.text().substr(0, kEntryDigits);
  const std::string tail =
      list_.read(std::max<std::int64_t>(0, list_.size() - kListTailBytes), kListTailBytes);
  Count earlier = 0;
  Count copies = 0;
  for (std::string_view line : split(tail, '\n')) {
    if (takeUntil(line, ' ') == name) ++earlier;
    copies = parseInteger(line).value_or(copies);
  }
  if (event.kind == EventKind::Prompt) copies = earlier + 1;
  const bool twin = !event.calls.empty() && copies > 0 && earlier % copies == 0;
  repeat_ = earlier > 0 && !twin;
  startsAfresh_ = earlier == 0 && dividesTurns(event.kind);
  // The part before stays, as Copilot CLI delivers a session's start and its first prompt side by side.
  if (const auto divider = tail.rfind("\n\n"); startsAfresh_)
    entry_ = tail.substr(divider == std::string::npos ? 0 : divider + 2) + "\n";
  entry_ += name + " " + std::to_string(copies) + "\n";
}

void EventArrival::commit() const {
  if (startsAfresh_ && ::ftruncate(list_.fd(), 0) != 0) throwSystemError("truncate", list_.path());
  list_.write(entry_);
}

}  // namespace tacet
