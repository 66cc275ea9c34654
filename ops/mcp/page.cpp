#include "ops/mcp/page.h"

#include "config/text.h"
#include "ops/text/errors.h"

namespace tacet {
namespace {

/// For the members that are not lists, and the cursor.
constexpr std::size_t kReservedBytes = 1536;

Error badCursor() {
  return usageError("the cursor is not from this call, or its evidence is gone; start again without one");
}

}  // namespace

Page::Page(const std::optional<std::string>& cursor, std::size_t mostBytes, std::size_t mostItems)
    : first_(!cursor), mostBytes_(mostBytes), mostItems_(mostItems), bytes_(kReservedBytes) {
  if (first_) return;
  for (std::string_view part : split(*cursor, ',')) {
    const std::string list(takeUntil(part, ':'));
    const std::int64_t next = parseInteger(takeUntil(part, ':')).value_or(-1);
    const std::int64_t length = parseInteger(part).value_or(-1);
    if (next < 0 || next >= length) throw badCursor();
    asked_[list] = {static_cast<std::size_t>(next), static_cast<std::size_t>(length)};
  }
}

std::vector<std::string> Page::take(const std::string& list, std::size_t length, const Render& render) {
  Rest rest{0, first_ ? length : 0};
  if (const auto asked = asked_.extract(list)) rest = asked.mapped();
  if (rest.length > length) throw badCursor();

  std::vector<std::string> taken;
  for (; rest.next < rest.length && items_ < mostItems_; ++rest.next, ++items_) {
    std::string item = render(rest.next, rest.length);
    if (items_ > 0 && bytes_ + item.size() >= mostBytes_) break;
    bytes_ += item.size() + 1;
    taken.push_back(std::move(item));
  }
  if (rest.next < rest.length) left_[list] = rest;
  return taken;
}

void Page::writeList(JsonWriter& out, const std::string& list, std::size_t length, const Render& render) {
  out.array(take(list, length, render), [&out](const std::string& item) { out.raw(item); });
}

void Page::writeStream(JsonWriter& out, const std::string& list,
                       const std::function<void(const ItemSink&)>& produce) {
  const auto asked = asked_.find(list);
  const std::size_t first = asked == asked_.end() ? 0 : asked->second.next;
  std::vector<std::string> window;
  std::size_t length = 0;
  std::size_t bytes = 0;
  if (first_ || asked != asked_.end()) {
    produce([&](std::string item) {
      // It keeps the first that does not fit, which is how `take` finds the page full.
      if (length++ < first || (bytes >= mostBytes_ && window.size() > 1)) return;
      bytes += item.size();
      window.push_back(std::move(item));
    });
  }
  writeList(out, list, length,
            [&](std::size_t index, std::size_t /*length*/) { return std::move(window.at(index - first)); });
}

void Page::writeMembers(JsonWriter& out, Json object) {
  for (const auto& member : object.members()) {
    const Json value = member.second;
    out.key(member.first);
    if (value.isArray()) {
      writeList(out, std::string(member.first), value.items().size(),
                [value](std::size_t index, std::size_t /*length*/) { return value.at(index).canonical(); });
    } else if (value.isObject()) {
      out.object([&] { writeMembers(out, value); });
    } else {
      out.raw(value.canonical());
    }
  }
}

void Page::writeOnEveryPage(JsonWriter& out, const std::function<void(JsonWriter&)>& writeMembers) {
  const std::size_t before = out.text().size();
  writeMembers(out);
  bytes_ += out.text().size() - before;
}

std::optional<std::string> Page::nextCursor() const {
  if (!asked_.empty()) throw badCursor();
  std::string cursor;
  for (const auto& [list, rest] : left_) {
    cursor += (cursor.empty() ? "" : ",") + list + ":" + std::to_string(rest.next) + ":" +
              std::to_string(rest.length);
  }
  return cursor.empty() ? std::nullopt : std::optional(cursor);
}

void Page::writeContinuation(JsonWriter& out) const {
  out.field("nextCursor", nextCursor()).key("remaining").object([&] {
    for (const auto& [list, rest] : left_) out.field(list, rest.length - rest.next);
  });
}

}  // namespace tacet
