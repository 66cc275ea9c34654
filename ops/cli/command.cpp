#include "ops/cli/command.h"

#include "hook/worker.h"
#include "ops/cli/terminal.h"
#include "ops/custody/settle.h"
#include "ops/query/index/index.h"
#include "ops/query/missing_evidence.h"
#include "ops/query/people.h"
#include "ops/query/remote/remote_store.h"
#include "ops/query/store_access.h"
#include "ops/team/intake_journal.h"
#include "ops/text/diagnostics.h"
#include "store/error.h"
#include "store/ownership.h"
#include "store/store.h"

namespace tacet {

Invocation::Invocation(Given given) : Arguments(std::move(given)), settings_(loadSettings()) {
  if (has("--server")) {
    RemoteStore::leaveOutLocalStore(settings_);
  } else if (!settings_.dir.empty() && !has("--bundle")) {
    guardStore(Layout(settings_.dir));
    // So that no answer from a crashed server's folder lacks what that had acknowledged.
    if (std::vector<std::string> problems; !attempted(problems, [&] { replayIntake(Layout(settings_.dir)); }))
      requireIntakeInLogs(Layout(settings_.dir));
  }
}

const Store& Invocation::store() const {
  if (store_) return *store_;
  store_ = std::make_shared<Store>(has("--worker") ? settings_ : settings());
  std::ranges::for_each(store_->keyLosses(), printError);
  lossesTold_ = store_->keyLosses().size();
  return *store_;
}

const People& Invocation::people() const {
  if (!people_) people_ = std::make_shared<const People>(People::of(settings(), tenantFrom(*this)));
  return *people_;
}

void Invocation::deliver() const {
  if (!store_) return;
  std::ranges::for_each(std::span(store_->keyLosses()).subspan(lossesTold_), printError);
  for (const std::string& warning : deliverAppended(*store_, Origin::Operator).warnings) printError(warning);
}

Option jsonOption() {
  return {"--json", Takes::Nothing, "Print JSON"};
}

Option tenantOption() {
  return {"--tenant", Takes::Value, "Only this tenant's sessions", "ID"};
}

void Invocation::sealFirst(const std::vector<SessionFile>& sessions) const {
  if (canSign(layout())) std::ranges::for_each(sealWhatCanBe(store(), sessions), printError);
}

Option contentOption() {
  return {"--content", Takes::Nothing, "Read GraphQL's content fields from the clients' transcripts"};
}

ContentAccess Invocation::contentAccess() const {
  if (!has("--content")) return ContentAccess::Withheld;
  if (has("--server")) throw usageError("a server serves no transcript's content; leave out --content");
  requireContentAccess(settings());
  return ContentAccess::Granted;
}

int reportMissing(const MissingEvidence& missing) {
  std::ranges::for_each(missing.reasons(), printError);
  return missing.failsAList() ? 1 : 0;
}

void printNoMatch(const Invocation& call, Index& index, const std::string& sentence) {
  printLine(call.has("--server") || index.lastActive() || call.layout().isServers() ||
                    (wasEverUsed(call.layout()) && missingFromChanges(index, {}, {}).any())
                ? sentence
                : "No sessions in " + call.layout().root() + " yet. `tacet install` starts recording.");
}

void Invocation::answer(const std::function<void(JsonWriter&)>& writeMembers,
                        const std::vector<std::string>& lines) const {
  if (json()) return printJsonObject(writeMembers);
  for (const std::string& line : lines) printLine(line);
}

}  // namespace tacet
