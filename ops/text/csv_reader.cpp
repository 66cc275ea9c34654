#include "ops/text/csv_reader.h"

#include <iconv.h>

#include <algorithm>

#include "config/text.h"
#include "ops/text/errors.h"

namespace tacet {

std::string textOfSavedFile(std::string bytes) {
  if (bytes.starts_with("PK\x03\x04") || bytes.starts_with("\xd0\xcf\x11\xe0"))
    throw usageError("it is a workbook or an archive; save the sheet as \"CSV UTF-8\"");
  const bool wide = bytes.starts_with("\xff\xfe") || bytes.starts_with("\xfe\xff");
  iconv_t converter = ::iconv_open("UTF-8", wide ? "UTF-16" : "UTF-8");
  if (reinterpret_cast<std::intptr_t>(converter) == -1) throw Error("this system cannot convert UTF-16 text");
  std::string text(bytes.size() * 2, '\0');
  char* in = bytes.data();
  char* out = text.data();
  std::size_t unread = bytes.size();
  std::size_t room = text.size();
  ::iconv(converter, &in, &unread, &out, &room);
  ::iconv_close(converter);
  text.resize(std::min(text.size() - room, text.find('\0')));
  if (unread > 0 || text.size() != bytes.size() * 2 - room) {
    throw usageError("line " + std::to_string(std::ranges::count(text, '\n') + 1) + " is not " +
                     (wide ? "UTF-16" : "UTF-8") + " text; save the file as \"CSV UTF-8\"");
  }
  return std::string(withoutBom(text));
}

bool CsvReader::takeLineEnd() {
  const std::size_t length =
      rest_.starts_with("\r\n") ? 2 : rest_.starts_with('\r') || rest_.starts_with('\n');
  rest_.remove_prefix(length);
  if (length > 0) ++line_;
  return length > 0;
}

bool CsvReader::atCellEnd() const {
  return rest_.empty() || rest_.front() == separator_ || rest_.front() == '\r' || rest_.front() == '\n';
}

bool CsvReader::takeQuoted(std::string& cell) {
  rest_.remove_prefix(1);
  while (!rest_.empty()) {
    if (takeLineEnd()) {
      cell += '\n';
      continue;
    }
    const char letter = rest_.front();
    rest_.remove_prefix(1);
    if (letter == '"' && !rest_.starts_with('"')) return true;
    if (letter == '"') rest_.remove_prefix(1);
    cell += letter;
  }
  return false;
}

std::optional<CsvRow> CsvReader::next() {
  if (rest_.empty()) return std::nullopt;
  const auto skipSpaces = [this] {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(' '), rest_.size()));
  };
  CsvRow row{line_};
  for (;;) {
    std::string& cell = row.cells.emplace_back();
    skipSpaces();
    if (rest_.starts_with('"')) {
      const bool closed = takeQuoted(cell);
      skipSpaces();
      row.unclosed = row.unclosed || !closed || !atCellEnd();
    }
    for (; !atCellEnd(); rest_.remove_prefix(1)) cell += rest_.front();
    if (rest_.empty() || takeLineEnd()) return row;
    rest_.remove_prefix(1);
    if (row.cells.size() == kMaxCsvColumns)
      throw usageError("line " + std::to_string(row.line) + " has more than " +
                       std::to_string(kMaxCsvColumns) + " columns");
  }
}

}  // namespace tacet
