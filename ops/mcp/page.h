#pragma once

// Cuts an answer to fit a model's context. A cursor holds the place in each unfinished list, and the length
// that the list had on the first page, so the server keeps nothing between calls and a running session adds
// nothing halfway.

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "store/json.h"
#include "store/json_writer.h"

namespace tacet {

class Page {
 public:
  /// One item's JSON. `length` is the list's on the first page.
  using Render = std::function<std::string(std::size_t index, std::size_t length)>;

  /// Throws a usage error if no page gave that cursor.
  Page(const std::optional<std::string>& cursor, std::size_t mostBytes, std::size_t mostItems);

  /// The list's next items, as many as fit. A page takes at least one, however large, so that paging ends.
  std::vector<std::string> take(const std::string& list, std::size_t length, const Render& render);
  /// The same, written as an array.
  void writeList(JsonWriter& out, const std::string& list, std::size_t length, const Render& render);
  /// The same for a list that is too long to hold. `produce` hands over every item, in order.
  using ItemSink = std::function<void(std::string item)>;
  void writeStream(JsonWriter& out, const std::string& list,
                   const std::function<void(const ItemSink&)>& produce);
  /// The object's members, with each array in it or in its objects paged.
  void writeMembers(JsonWriter& out, Json object);
  /// Members that every page has whole. Write them before the lists, which then leave room for them.
  void writeOnEveryPage(JsonWriter& out, const std::function<void(JsonWriter&)>& writeMembers);

  /// Call it once every list has been taken. Throws if the cursor was for other lists.
  std::optional<std::string> nextCursor() const;
  /// Writes the members `nextCursor` and `remaining`.
  void writeContinuation(JsonWriter& out) const;

  /// Writes members for which an answer that is a bare array has no place.
  std::function<void(JsonWriter&)> besideTheList;

 private:
  struct Rest {
    std::size_t next = 0;
    std::size_t length = 0;
  };

  bool first_;
  std::map<std::string, Rest> asked_;
  std::map<std::string, Rest> left_;
  std::size_t mostBytes_;
  std::size_t mostItems_;
  std::size_t bytes_;
  std::size_t items_ = 0;
};

}  // namespace tacet
