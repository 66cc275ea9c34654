#include "ops/sql/packed_rows.h"

#include <sqlite3.h>

#include <array>
#include <cstring>
#include <unordered_set>

namespace tacet {
namespace {

// A value is one of these, then a number unless it is null, and then that many bytes if it is text.
constexpr char kNullValue = 0;
constexpr char kNumberValue = 1;
constexpr char kTextValue = 2;

void appendTagged(std::string& bytes, char tag, std::int64_t number) {
  std::array<char, 1 + sizeof number> tagged{tag};
  std::memcpy(&tagged[1], &number, sizeof number);
  bytes.append(tagged.data(), tagged.size());
}

}  // namespace

void PackedRows::putNull() {
  bytes_ += kNullValue;
}

void PackedRows::putNumber(std::int64_t number) {
  appendTagged(bytes_, kNumberValue, number);
}

void PackedRows::putText(std::string_view text) {
  appendTagged(bytes_, kTextValue, std::ssize(text));
  bytes_ += text;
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
    bytes_ += rows.at(row);
    ends_.push_back(bytes_.size());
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
