#include "ops/sql/sqlite.h"

#include <sqlite3.h>

#include "ops/sql/page_checks.h"

namespace tacet {
namespace {

[[noreturn]] void fail(sqlite3* database) {
  const int code = sqlite3_errcode(database);
  const bool damaged = code == SQLITE_CORRUPT || code == SQLITE_NOTADB || code == SQLITE_ERROR;
  const char* path = sqlite3_db_filename(database, "main");
  throw SqlError("cannot use " + std::string(path == nullptr || *path == 0 ? "a database" : path) + ": " +
                     sqlite3_errmsg(database),
                 damaged ? Error::Failure::Damage : Error::Failure::Io);
}

}  // namespace

Statement& Statement::bind(const std::vector<SqlValue>& values) {
  sqlite3_reset(handle());
  int place = 0;
  for (const auto& [value] : values) {
    ++place;
    if (const auto* number = std::get_if<std::int64_t>(&value)) {
      sqlite3_bind_int64(handle(), place, *number);
    } else if (const auto* text = std::get_if<std::string>(&value)) {
      sqlite3_bind_text64(handle(), place, text->data(), text->size(), SQLITE_TRANSIENT, SQLITE_UTF8);
    } else {
      sqlite3_bind_null(handle(), place);
    }
  }
  return *this;
}

bool Statement::step() {
  const int status = sqlite3_step(handle());
  if (status != SQLITE_ROW && status != SQLITE_DONE) fail(sqlite3_db_handle(handle()));
  return status == SQLITE_ROW;
}

std::optional<std::int64_t> Statement::maybeInteger(int column) const {
  if (sqlite3_column_type(handle(), column) == SQLITE_NULL) return std::nullopt;
  return sqlite3_column_int64(handle(), column);
}

std::string_view Statement::text(int column) const {
  const auto* bytes = reinterpret_cast<const char*>(sqlite3_column_text(handle(), column));
  return {bytes, static_cast<std::size_t>(sqlite3_column_bytes(handle(), column))};
}

Database::Database(const std::string& name, int flags, int patienceMs, Pages pages) {
  // Counting its memory would take a lock for each allocation.
  [[maybe_unused]] static const int configured = sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
  sqlite3* handle = nullptr;
  const int status = sqlite3_open_v2(name.c_str(), &handle, flags | SQLITE_OPEN_NOMUTEX,
                                     pages == Pages::Checked ? pageCheckingFileSystem() : nullptr);
  handle_.reset(handle, sqlite3_close);
  if (status != SQLITE_OK)
    throw SqlError(std::string("cannot open a database: ") + sqlite3_errstr(status), Error::Failure::Io);
  sqlite3_busy_timeout(handle, patienceMs);
  if (pages == Pages::Checked) reserveChecksums(handle);
}

void Database::execute(const char* statements) const {
  if (sqlite3_exec(handle_.get(), statements, nullptr, nullptr, nullptr) != SQLITE_OK) fail(handle_.get());
}

Statement Database::prepare(const std::string& query, const std::vector<SqlValue>& values) const {
  sqlite3_stmt* handle = nullptr;
  if (sqlite3_prepare_v2(handle_.get(), query.c_str(), -1, &handle, nullptr) != SQLITE_OK)
    fail(handle_.get());
  Statement statement;
  statement.handle_.reset(handle, sqlite3_finalize);
  return statement.bind(values);
}

void Database::rollBack() const noexcept {
  if (sqlite3_get_autocommit(handle_.get()) == 0)
    sqlite3_exec(handle_.get(), "ROLLBACK", nullptr, nullptr, nullptr);
}

std::int64_t Database::lastRowAdded() const {
  return sqlite3_last_insert_rowid(handle_.get());
}

bool Database::moved() const {
  int moved = 0;
  sqlite3_file_control(handle_.get(), "main", SQLITE_FCNTL_HAS_MOVED, &moved);
  return moved != 0;
}

bool Database::isInMemory() const {
  const char* path = sqlite3_db_filename(handle_.get(), "main");
  return path == nullptr || *path == 0;
}

void Database::reset() const {
  rollBack();
  sqlite3_db_config(handle_.get(), SQLITE_DBCONFIG_RESET_DATABASE, 1, nullptr);
  checkPageReads(handle_.get(), false);
  execute("VACUUM");
  checkPageReads(handle_.get(), true);
  sqlite3_db_config(handle_.get(), SQLITE_DBCONFIG_RESET_DATABASE, 0, nullptr);
}

}  // namespace tacet
