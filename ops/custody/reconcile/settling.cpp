#include "ops/custody/reconcile/settling.h"

#include "config/text.h"
#include "ops/custody/reconcile/reconciler.h"
#include "store/error.h"
#include "store/jobs.h"

namespace tacet {
namespace {

constexpr Count kWatchMs = Count{24} * 60 * 60 * 1000;

/// A file for each unfinished session: when its transcript was last read, and how long it was.
std::string watchFolder(const Layout& layout) {
  return layout.cache() + "/unfinished/";
}

Discovery transcriptOf(const Store& store, const Identifier& session) {
  const auto log = File::openToRead(store.layout().sessionLog(session));
  const auto first = log ? firstRecord(LineReader(*log)) : std::nullopt;
  const auto* header = first ? first->as<LogOpened>() : nullptr;
  if (header == nullptr || !header->runtime) return {};
  return discoverSession(store.settings(), *header->runtime, session.text());
}

Count bytesOf(const Discovery& found) {
  Count bytes = 0;
  for (const Transcript& transcript : found.transcripts) {
    for (const Source& source : transcript.sources) bytes += source.bytes;
  }
  return bytes;
}

}  // namespace

std::vector<std::string> reconcileSession(const Store& store, const Identifier& session) {
  try {
    const Discovery found = transcriptOf(store, session);
    if (found.transcripts.empty()) return found.problems;
    Reconciler reconciler(store, RecoveredBy::Reconcile, found.roots);
    const std::string watch = watchPath(store.layout(), session);
    if (reconciler.reconcile(found.transcripts.front(), Reconciler::Reading::FromCursor).expectsMore) {
      replaceFile(watch, std::to_string(Timestamp::now().ms) + " " + std::to_string(bytesOf(found)),
                  Durability::Unsynced);
    } else {
      removeFile(watch);
    }
    return found.problems;
  } catch (const Error& error) {
    return {error.what()};
  }
}

void markGrownTranscripts(const Store& store) {
  for (const std::string& name : listFolder(watchFolder(store.layout()))) {
    const std::string text = readFile(watchFolder(store.layout()) + name).value_or("");
    std::string_view rest = text;
    const Count since = parseInteger(takeUntil(rest, ' ')).value_or(0);
    const auto session = Identifier::parse(name);
    const Count bytes =
        session && Timestamp::now().ms - since < kWatchMs ? bytesOf(transcriptOf(store, *session)) : 0;
    if (bytes == 0) {
      removeFile(watchFolder(store.layout()) + name);
    } else if (bytes != parseInteger(rest)) {
      markUnsettled(store.layout(), *session);
    }
  }
}

std::string watchPath(const Layout& layout, const Identifier& session) {
  return watchFolder(layout) + session.text();
}

}  // namespace tacet
