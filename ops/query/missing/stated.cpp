#include "ops/query/missing/stated.h"

#include <algorithm>
#include <map>
#include <set>

#include "ops/query/index/index.h"
#include "ops/query/index/ledger_rows.h"

namespace tacet {
namespace {

std::optional<std::vector<Doubt>>& statedOnThisThread() {
  thread_local std::optional<std::vector<Doubt>> doubts;
  return doubts;
}

/// The exported records show these again.
bool showsInRecords(MissingCause cause) {
  return cause == MissingCause::Unreadable || cause == MissingCause::Gap ||
         cause == MissingCause::BeforeReasons;
}

bool isOfAWholeLog(const ManifestLack& lack, MissingCause cause) {
  return cause == MissingCause::Deleted || cause == MissingCause::Erased || cause == MissingCause::Pruned ||
         lack.cause.text() == "left_out";
}

std::vector<Doubt> doubtsIn(const Manifest& manifest) {
  constexpr Count kMostOfACause = 100'000;
  std::set<Identifier> exported;
  for (const ManifestSession& session : manifest.sessions) exported.insert(session.sessionId);
  std::map<Identifier, Identifier> tenants;
  for (const ManifestPart& part : manifest.parts) {
    if (part.machine && part.tenantId) tenants.emplace(*part.machine, *part.tenantId);
  }
  std::vector<Doubt> doubts;
  for (const ManifestLack& lack : manifest.missing) {
    // What was left out, or is missing for a cause that this version does not know, did not reach the reader.
    const MissingCause cause = enumNamed<MissingCause>(lack.cause.text()).value_or(MissingCause::Undelivered);
    if (showsInRecords(cause)) continue;
    for (Count i = 0; i < std::min(lack.doubts, kMostOfACause); ++i) {
      Doubt doubt{cause, {}, "stated " + std::to_string(doubts.size()), i == 0 ? lack.records : 0};
      doubt.session = lack.sessionId;
      if (lack.machineId)
        doubt.from = Provenance{.tenant = tenants[*lack.machineId], .machine = *lack.machineId};
      doubt.held = lack.sessionId && exported.contains(*lack.sessionId) && !isOfAWholeLog(lack, cause);
      if (lack.closed) doubt.closed = Closure{.at = manifest.at};
      doubts.push_back(std::move(doubt));
    }
  }
  return doubts;
}

}  // namespace

StatedDoubts::StatedDoubts(const Manifest* manifest) {
  statedOnThisThread() = manifest != nullptr ? doubtsIn(*manifest) : std::vector<Doubt>();
}

StatedDoubts::~StatedDoubts() {
  statedOnThisThread().reset();
}

bool StatedDoubts::inForce() {
  return statedOnThisThread().has_value();
}

std::vector<Doubt> StatedDoubts::about(Index& index, const Filter& filter) {
  std::vector<Doubt> doubts = statedOnThisThread().value_or(std::vector<Doubt>());
  if (doubts.empty() || !filter.log) return doubts;
  const std::vector<ListedSession> asked = index.sessions({.log = filter.log});
  std::erase_if(doubts, [&asked](const Doubt& doubt) {
    return std::ranges::none_of(asked, [&doubt](const ListedSession& one) {
      return doubt.session == one.file.id && storeKeyOf(doubt.from) == storeKeyOf(one.file.from);
    });
  });
  return doubts;
}

}  // namespace tacet
