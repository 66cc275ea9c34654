#include "ops/query/index/scoped_views.h"

#include "ops/team/replica.h"

namespace tacet {
namespace {

/// Nothing for a table whose rows are only ever looked up by something that is in the scope already.
std::optional<std::string> rowsInScopeOf(const std::string& table, bool hasLog, bool hasStore) {
  if (table == "version" || table == "acts" || table.starts_with("words") || table.starts_with("sqlite_"))
    return std::nullopt;
  // The plus signs keep SQLite to the plans that it has without a scope.
  if (table == "logs") {
    // A machine's log is at /machines/TENANT/MACHINE/..., and the tenant's name begins at the eleventh
    // letter.
    const std::string tenant = "instr(substr(path, 11), '/')";
    return "+path GLOB '/machines/*' AND substr(path, 11, " + tenant + " + instr(substr(path, 11 + " +
           tenant + "), '/') - 1) IN scopeStores";
  }
  // Of the server's own claims, only its erasures of the scope's logs.
  if (table == "claims") {
    return "+store IN scopeStores AND (store != '' OR (erasure NOT NULL AND (+log IN scopeErasures OR EXISTS "
           "(SELECT 1 FROM main.claims c WHERE c.log = t.log AND c.store != '' AND +c.store IN "
           "scopeStores))))";
  }
  if (table == "ledgerNotes") {
    return "+store IN scopeStores AND (store != '' OR cause = " +
           std::to_string(static_cast<int>(MissingCause::ServerRestored)) + ")";
  }
  if (hasLog) {
    return "EXISTS (SELECT 1 FROM main.chains c WHERE c.log = +t.log AND +c.store != '' AND +c.store IN "
           "scopeStores)";
  }
  return hasStore ? "+store IN scopeStores" : "0";
}

}  // namespace

void createScopedViews(const Database& database, const std::vector<LedgerSource>& ledgers) {
  std::string script = "SAVEPOINT scoping;";
  for (const std::string list : {"scopeStores", "scopeErasures"})
    script += "CREATE TEMP TABLE " + list + "(item PRIMARY KEY) WITHOUT ROWID;";
  for (Statement row = database.prepare(
           "SELECT t.name, max(c.name = 'log'), max(c.name = 'store') FROM main.sqlite_master t, "
           "pragma_table_info(t.name) c WHERE t.type = 'table' GROUP BY t.name");
       row.step();) {
    const std::string table(row.text(0));
    if (const auto rows = rowsInScopeOf(table, row.integer(1) != 0, row.integer(2) != 0))
      script.append("CREATE TEMP VIEW " + table)
          .append(" AS SELECT * FROM main." + table)
          .append(" t WHERE " + *rows + ";");
  }
  database.execute(script.c_str());
  Statement store = database.prepare("INSERT INTO scopeStores VALUES(?)");
  Statement erasure = database.prepare("REPLACE INTO scopeErasures VALUES(?)");
  for (const LedgerSource& ledger : ledgers) {
    store.run({ledger.store});
    if (!ledger.from) continue;
    for (const Identifier& erased : erasedLogs(Machine{ledger.layout})) erasure.run({keyOfName(erased)});
  }
  database.execute("RELEASE scoping");
}

void dropScopedViews(const Database& database) {
  database.rollBack();
  std::string script;
  for (Statement row = database.prepare("SELECT type, name FROM temp.sqlite_master"); row.step();)
    script.append("DROP ").append(row.text(0)).append(" temp.").append(row.text(1)).append(";");
  database.execute(script.c_str());
}

}  // namespace tacet
