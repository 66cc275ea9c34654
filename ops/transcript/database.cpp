#include "ops/transcript/database.h"

#include <sqlite3.h>

#include <array>
#include <cmath>

#include "store/file.h"
#include "store/hex.h"
#include "store/json_writer.h"

namespace tacet {
namespace {

constexpr int kBusyWaitMs = 5000;

std::string headerOf(const std::string& path) {
  const auto file = File::openToRead(path);
  return file ? file->read(0, 20) : "";
}

/// Even a reader creates the side files of a WAL database. With none there, nobody has it open.
std::string uriOf(const std::string& path) {
  std::string uri = "file:";
  for (const char byte : path) uri += "%" + toHex(std::array{static_cast<std::uint8_t>(byte)});
  const bool closedWal = headerOf(path).ends_with("\2\2") && !pathExists(path + "-wal");
  return uri + (closedWal ? "?immutable=1" : "");
}

void writeColumn(JsonWriter& out, sqlite3_stmt* row, int column) {
  const int type = sqlite3_column_type(row, column);
  if (type == SQLITE_INTEGER || type == SQLITE_FLOAT) {
    const double number = sqlite3_column_double(row, column);
    if (std::isfinite(number)) out.field(sqlite3_column_name(row, column), number);
  } else if (type == SQLITE_TEXT) {
    const auto* text = reinterpret_cast<const char*>(sqlite3_column_text(row, column));
    out.field(sqlite3_column_name(row, column), std::string_view(text, sqlite3_column_bytes(row, column)));
  }
}

}  // namespace

bool ForeignDatabase::isOne(const std::string& path) {
  return headerOf(path).starts_with("SQLite format 3");
}

ForeignDatabase::ForeignDatabase(const std::string& path)
    : database_(uriOf(path), SQLITE_OPEN_READONLY | SQLITE_OPEN_URI, kBusyWaitMs) {}

void ForeignDatabase::forEachRow(const char* query, const std::string& parameter,
                                 const std::function<void(Node)>& visit) const {
  NodeParser parser;
  for (Statement statement = database_.prepare(query, {parameter}); statement.step();) {
    sqlite3_stmt* row = statement.handle();
    JsonWriter out;
    out.object([&] {
      for (int column = 0; column < sqlite3_column_count(row); ++column) writeColumn(out, row, column);
    });
    visit(parser.parse(out.text()));
  }
}

}  // namespace tacet
