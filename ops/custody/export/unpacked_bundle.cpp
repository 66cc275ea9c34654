#include "ops/custody/export/unpacked_bundle.h"

#include <algorithm>
#include <utility>

#include "store/machine.h"
#include "store/proof/merkle.h"
#include "store/record.h"

namespace tacet {
namespace {

/// Writes each log to a file that is named by its place in the bundle.
class LogSplitter {
 public:
  struct Log {
    std::string path;
    BundlePlace place;
    Record first;
  };

  explicit LogSplitter(std::string folder) : folder_(std::move(folder)) {}

  void add(const BundlePlace& place, const Record& record, std::string_view line) {
    constexpr std::size_t kBufferBytes = 1 << 20;
    if (logs_.empty() || logs_.back().place.log != place.log) {
      flush();
      logs_.push_back({folder_ + "/" + std::to_string(place.log), place, record});
    }
    buffer_.append(line).push_back('\n');
    if (buffer_.size() > kBufferBytes) flush();
  }

  const std::vector<Log>& finish() {
    flush();
    return logs_;
  }

 private:
  void flush() {
    if (!buffer_.empty()) File::openToAppend(logs_.back().path).write(std::exchange(buffer_, {}));
  }

  std::string folder_;
  std::string buffer_;
  std::vector<Log> logs_;
};

/// A store's ledger holds its reviews, and a store without one counts as damaged.
void writeStandInLedger(const Layout& layout, const Record& first, std::vector<ManifestFinding> findings) {
  const Identifier nobody = Identifier::of("withheld");
  std::erase_if(findings,
                [](const ManifestFinding& finding) { return !finding.reviewedAt || !finding.note; });
  std::ranges::stable_sort(findings, {}, &ManifestFinding::reviewedAt);
  Record record{.log = Identifier::of("bundle"), .tenant = first.tenant};
  std::string text;
  const auto append = [&](Timestamp at, Body body) {
    record.at = at;
    record.body = std::move(body);
    ++record.seq;
    const std::string line = encodeRecord(record);
    record.prev = leafHash(line);
    text.append(line).push_back('\n');
  };
  append(findings.empty() ? first.at : std::min(first.at, *findings.front().reviewedAt),
         LogOpened{.actorId = nobody, .environment = nobody, .linkKeyId = nobody, .version = nobody});
  for (const ManifestFinding& finding : findings) {
    append(*finding.reviewedAt,
           FindingReviewed{finding.reviewedBy.value_or(nobody), finding.count, finding.findingId,
                           finding.machineId, *finding.note, std::nullopt, finding.rule, finding.sessionId,
                           finding.subject});
  }
  replaceFile(layout.ledger(), text, Durability::Unsynced);
}

/// The store itself for a file of one machine's own, and otherwise a machine's folder as on a server.
Layout homeOf(const Layout& store, const LogSplitter::Log& log, const Manifest* manifest, bool alone) {
  const ManifestPart part = manifest != nullptr ? manifest->parts.at(log.place.part) : ManifestPart();
  if (!part.machine && (alone || manifest != nullptr)) return store;
  const Identifier id = part.machine ? *part.machine : log.place.ledger;
  const Identifier tenant = part.tenantId.value_or(log.first.tenant);
  const Machine machine{Machine::layoutIn(store, tenant, id), tenant, id, id, part.actorId};
  if (!pathExists(machine.layout.root())) {
    makeFolders(machine.layout.root(), Durability::Unsynced);
    machine.save();
    writeStandInLedger(machine.layout, log.first, {});
  }
  return machine.layout;
}

}  // namespace

UnpackedBundle::UnpackedBundle(const File& file, const Trust& trust) {
  LogSplitter splitter(folder_.path());
  verdict_ = verifyBundle(file, trust,
                          [&splitter](const BundlePlace& place, const Record& record, std::string_view line) {
                            splitter.add(place, record, line);
                          });
  if (!verdict_.ok() || verdict_.opening) return;
  const auto& logs = splitter.finish();
  const Layout layout(store());
  makeFolders(layout.root(), Durability::Unsynced);
  for (const LogSplitter::Log& log : logs) {
    const Layout home = homeOf(layout, log, manifest(), logs.back().place.part == 0);
    const Identifier& session = verdict_.seals.at(log.place.log).sessionId;
    const std::string usual = home.sessionLog(session);
    const std::string beside = home.sessions() + "/" + std::to_string(log.place.log) + "/";
    moveFile(log.path, pathExists(usual) ? beside + std::string(lastPartOf(usual)) : usual);
  }
  std::vector<ManifestFinding> findings;
  if (const Manifest* stated = manifest()) {
    findings = stated->findings;
    findings.insert(findings.end(), stated->outsideReviews.begin(), stated->outsideReviews.end());
  }
  writeStandInLedger(layout,
                     logs.empty() ? Record{.at = verdict_.manifest->at, .tenant = Identifier::of("local")}
                                  : logs.front().first,
                     std::move(findings));
}

const Manifest* UnpackedBundle::manifest() const {
  const bool vouched = verdict_.authenticated || verdict_.witnessedAt;
  return verdict_.manifest && (verdict_.manifestAuthenticated || !vouched) ? &*verdict_.manifest : nullptr;
}

}  // namespace tacet
