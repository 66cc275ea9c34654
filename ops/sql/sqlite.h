#pragma once

// SQLite's handles, owned. Failures throw `SqlError`.

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "store/enum_names.h"
#include "store/error.h"
#include "store/timestamp.h"

struct sqlite3;
struct sqlite3_stmt;

namespace tacet {

/// Its failure is `Damage` if the file is at fault, rather than the disk or another user of it.
struct SqlError : Error {
  using Error::Error;
};

/// An enum is stored as its number, and a time in milliseconds.
struct SqlValue {
  SqlValue(std::nullopt_t /*null*/) {}
  SqlValue(std::int64_t number) : value(number) {}
  SqlValue(std::string text) : value(std::move(text)) {}
  SqlValue(Timestamp time) : value(time.ms) {}
  SqlValue(NamedEnum auto choice) : value(static_cast<std::int64_t>(choice)) {}
  template <class T>
  requires requires(const T& typed) { typed.text(); }
  SqlValue(const T& typed) : value(typed.text()) {}
  template <class T>
  SqlValue(const std::optional<T>& maybe) : SqlValue(maybe ? SqlValue(*maybe) : SqlValue(std::nullopt)) {}

  std::variant<std::monostate, std::int64_t, std::string> value;
};

class Statement {
 public:
  /// Starts it again, with a value for each `?`.
  Statement& bind(const std::vector<SqlValue>& values);
  /// Whether there is another row.
  bool step();
  void run(const std::vector<SqlValue>& values = {}) { bind(values).step(); }

  // Columns of the current row, from 0. Null text is empty.
  std::optional<std::int64_t> maybeInteger(int column) const;
  std::int64_t integer(int column) const { return maybeInteger(column).value_or(0); }
  std::string_view text(int column) const;
  sqlite3_stmt* handle() const { return handle_.get(); }

 private:
  friend class Database;
  std::shared_ptr<sqlite3_stmt> handle_;
};

/// For one thread. It must outlive its statements. Closing it rolls an open transaction back.
class Database {
 public:
  /// `Checked` is for a file that only tacet writes: a page that anything else has changed counts as damage.
  enum class Pages : std::uint8_t { Plain, Checked };

  /// `flags` are those of `sqlite3_open_v2`. It waits `patienceMs` for another process's lock.
  Database(const std::string& name, int flags, int patienceMs, Pages pages = Pages::Plain);

  void execute(const char* statements) const;
  Statement prepare(const std::string& query, const std::vector<SqlValue>& values = {}) const;
  /// Empties it, even if it is damaged.
  void reset() const;
  /// Ends the open transaction, if there is one, and keeps nothing of it.
  void rollBack() const noexcept;
  std::int64_t lastRowAdded() const;
  /// Whether its file has been deleted or replaced since it was opened.
  bool moved() const;
  bool isInMemory() const;

 private:
  std::shared_ptr<sqlite3> handle_;
};

}  // namespace tacet
