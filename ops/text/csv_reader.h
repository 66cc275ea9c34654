#pragma once

// Tables as spreadsheets save them.

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tacet {

/// The text of a file in UTF-8, or in UTF-16 with its mark. Throws a usage error for any other bytes.
std::string textOfSavedFile(std::string bytes);

/// As many as a spreadsheet has.
inline constexpr std::size_t kMaxCsvColumns = 16'384;

struct CsvRow {
  std::size_t line = 0;  ///< Where it starts, from 1.
  std::vector<std::string> cells;
  bool unclosed = false;  ///< It has a quotation mark that nothing closes, or more text after one that does.
};

/// RFC 4180 with any separator and any line ending. The text must outlive it.
class CsvReader {
 public:
  CsvReader(std::string_view text, char separator) : rest_(text), separator_(separator) {}
  std::optional<CsvRow> next();

 private:
  bool takeLineEnd();
  bool atCellEnd() const;
  bool takeQuoted(std::string& cell);

  std::string_view rest_;
  char separator_;
  std::size_t line_ = 1;
};

}  // namespace tacet
