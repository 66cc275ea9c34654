#include "ops/team/server_ledger.h"

#include "ops/team/ledger_files.h"
#include "ops/text/diagnostics.h"
#include "store/clock.h"
#include "store/error.h"
#include "store/proof/notary.h"

namespace tacet {
namespace {

/// A command reads at most about this many records besides those that the cache points to.
constexpr Count kRecordsBetweenCaches = 1000;

}  // namespace

struct ServerLedger::Group {
  std::vector<Body> records;
  bool taken = false;
  std::exception_ptr failure;
};

ServerLedger::ServerLedger(const Store& server, AppendListener listener)
    : server_(server),
      listener_(std::move(listener)),
      path_(server.layout().ledger()),
      state_(server.layout(), ServerState::Reading::Whole),
      gathered_(std::make_shared<Group>()) {
  amend(migrationRecords);
}

std::unique_lock<std::mutex> ServerLedger::lockCaughtUp() {
  const auto version = versionOfFile(path_);
  std::unique_lock lock(reading_);
  if (!version || version != read_) {
    read_.reset();
    state_.catchUp();
    read_ = version;
  }
  return lock;
}

bool ServerLedger::amend(const Decision& decide) {
  const std::lock_guard turn(amending_);
  const File lock = lockLedgerFiles(server_.layout());
  const std::vector<Body> records = ask(decide);
  if (records.empty()) return false;
  {
    const std::lock_guard writer(writing_);
    write(records);
  }
  ask([&records](const ServerState& state) { rewriteFiles(state, records); });
  return true;
}

void ServerLedger::append(const Body& record) {
  std::shared_ptr<Group> group;
  {
    const std::lock_guard lock(gathering_);
    group = gathered_;
    group->records.push_back(record);
  }
  const std::lock_guard writer(writing_);
  if (!std::exchange(group->taken, true)) {
    {
      const std::lock_guard lock(gathering_);
      gathered_ = std::make_shared<Group>();
    }
    try {
      write(group->records);
    } catch (const std::exception&) {
      group->failure = std::current_exception();
    }
  }
  if (group->failure) std::rethrow_exception(group->failure);
}

void ServerLedger::write(std::span<const Body> records) {
  server_.openLedger().append(records, Timestamp::now());
  sinceCached_ += std::ssize(records);
  tellListener();
}

void ServerLedger::tellListener() {
  if (!listener_) return;
  for (LogSlice& slice : server_.takeAppended()) listener_(std::move(slice));
}

void ServerLedger::restoreFiles() {
  const std::lock_guard turn(amending_);
  const File lock = lockLedgerFiles(server_.layout());
  ask([](const ServerState& state) {
    rewriteFiles(state);
    state.saveCache();
  });
}

void ServerLedger::signIfFree(Signing when) {
  const std::lock_guard writer(writing_);
  const auto now = timeSource().steadyNow();
  if (when == Signing::OncePerSecond && signedAt_ && now - *signedAt_ < std::chrono::seconds(1)) return;
  signedAt_ = now;
  std::vector<std::string> problems;
  attempted(problems, [&] {
    if (sinceCached_ >= kRecordsBetweenCaches) {
      sinceCached_ = 0;
      ask([](const ServerState& state) { state.saveCache(); });
    }
    // Each refusal costs a reading of the whole ledger, and a record.
    if (signerRefuses_ && when == Signing::OncePerSecond) return;
    auto lock = Notary::lockIfFree(server_.layout());
    if (!lock) return;
    Notary notary(server_, std::move(*lock));
    signerRefuses_ = notary.refuses();
    if (!signerRefuses_) notary.sign();
  });
  for (const std::string& problem : problems) printError(problem);
  tellListener();
}

}  // namespace tacet
