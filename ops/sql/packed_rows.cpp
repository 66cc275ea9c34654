#include "ops/sql/packed_rows.h"

#include <sqlite3.h>

#include <cstring>
#include <unordered_set>
#include <utility>

namespace tacet {
namespace {

// A value is one of these, then a number unless it is null, and then that many bytes if it is text.
constexpr char kNullValue = 0;
constexpr char kNumberValue = 1;
constexpr char kTextValue = 2;

}  // namespace

char* PackedRows::extend(std::size_t count) {
  if (used_ + count > bytes_.size()) bytes_.resize(2 * (used_ + count));
  return &bytes_[std::exchange(used_, used_ + count)];
}

void PackedRows::putNull() {
  *extend(1) = kNullValue;
}

void PackedRows::putNumber(std::int64_t number) {
  char* place = extend(1 + sizeof number);
  *place = kNumberValue;
  std::memcpy(place + 1, &number, sizeof number);
}

void PackedRows::putText(std::string_view text) {
  const std::int64_t size = std::ssize(text);
  char* place = extend(1 + sizeof size + text.size());
  *place = kTextValue;
  std::memcpy(place + 1, &size, sizeof size);
  text.copy(place + 1 + sizeof size, text.size());
}

std::string_view PackedRows::at(std::size_t row) const {
  const std::size_t start = row == 0 ? 0 : ends_[row - 1];
  return std::string_view(bytes_).substr(start, ends_[row] - start);
}

void PackedRows::addDifference(const PackedRows& rows, const PackedRows& others) {
  std::unordered_set<std::string_view> known;
  for (std::size_t row = 0; row < others.size(); ++row) known.insert(others.at(row));
  for (std::size_t row = 0; row < rows.size(); ++row) {
    if (known.contains(rows.at(row))) continue;
    columns_ = rows.columns_;
    const std::string_view bytes = rows.at(row);
    bytes.copy(extend(bytes.size()), bytes.size());
    ends_.push_back(used_);
  }
}

void PackedRows::run(Statement& statement, std::size_t row) const {
  sqlite3_stmt* handle = statement.handle();
  sqlite3_reset(handle);
  const char* next = at(row).data();
  for (int place = 1, last = sqlite3_bind_parameter_count(handle); place <= last; ++place) {
    const char tag = *next++;
    if (tag == kNullValue) continue;
    std::int64_t number = 0;
    std::memcpy(&number, next, sizeof number);
    next += sizeof number;
    if (tag == kNumberValue) {
      sqlite3_bind_int64(handle, place, number);
    } else {
      sqlite3_bind_text64(handle, place, next, number, SQLITE_STATIC, SQLITE_UTF8);
      next += number;
    }
  }
  statement.step();
  // The next run finds every value null, and none points into these bytes.
  sqlite3_reset(handle);
  sqlite3_clear_bindings(handle);
}

}  // namespace tacet
