// What the index tells those who keep an answer while the store changes.

#include "ops/query/index/index.h"
#include "ops/query/scope.h"

namespace tacet {
namespace {

/// A sum, so that the order of the rows does not matter.
void addStamp(StoreStamps& stamps, const Stamp& stamp) {
  constexpr std::uint64_t kOdd = 0x9e3779b97f4a7c15;
  const std::uint64_t mixed =
      (static_cast<std::uint64_t>(stamp.size) * kOdd + static_cast<std::uint64_t>(stamp.changedNs)) * kOdd;
  stamps.digest += mixed ^ (mixed >> 32U);
  stamps.bytes += stamp.size;
}

}  // namespace

const StoreStamps& Index::stamps() {
  if (stamps_) return *stamps_;
  StoreStamps found;
  ask([&] {
    const Database& database = tables_.database();
    found = {};
    if (Statement row = database.prepare("SELECT generation FROM version"); row.step())
      found.generation = row.integer(0);
    for (Statement row = database.prepare("SELECT id, size, changedNs FROM logs ORDER BY id"); row.step();) {
      found.logs.push_back({row.integer(0), {row.integer(1), row.integer(2)}});
      addStamp(found, found.logs.back().stamp);
    }
    for (Statement row = database.prepare("SELECT store, size, changedNs FROM ledgers"); row.step();) {
      // The server's own would tell a reader when others work.
      if (currentScope() == nullptr || !row.text(0).empty())
        addStamp(found, {row.integer(1), row.integer(2)});
    }
  });
  return stamps_.emplace(std::move(found));
}

void Index::sharedKeys(const std::vector<std::int64_t>& logs,
                       const std::function<void(std::int64_t log, std::size_t key)>& visit) {
  ask([&] {
    Statement row = tables_.database().prepare(
        "SELECT id FROM responses WHERE log = ?1 UNION ALL "
        "SELECT DISTINCT since || ' ' || coalesce(model, '') FROM costs WHERE log = ?1");
    for (const std::int64_t log : logs) {
      for (row.bind({log}); row.step();) visit(log, std::hash<std::string_view>()(row.text(0)));
    }
  });
}

}  // namespace tacet
