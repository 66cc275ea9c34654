#pragma once

#include "ops/query/filter.h"
#include "ops/query/index/tables.h"

namespace tacet {

/// `(?,?)`
std::string placesFor(std::size_t count);

/// Whether a query reads all that a filter lets through, or few rows that it comes upon in its own order.
enum class RowsRead : std::uint8_t { All, Few };

/// A filter as SQL. Users' text is only ever in `values`.
struct Conditions {
  /// For `Sessions`, on any table's `log` column. For `Events`, on the table `events`.
  Conditions(FilterScope scope, const Filter& filter, const IndexTables& tables, RowsRead rows);

  std::string text = "1";
  std::vector<SqlValue> values;

 private:
  void add(const std::string& condition, const std::vector<SqlValue>& bound);
  void addSessionTraits(const Filter& filter, const IndexTables& tables, RowsRead rows);
  void addEventTraits(const Filter& filter);
};

}  // namespace tacet
