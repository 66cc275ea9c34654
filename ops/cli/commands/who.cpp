#include "ops/query/who.h"

#include <filesystem>

#include "config/joining.h"
#include "ops/cli/command.h"
#include "ops/cli/commands.h"
#include "ops/cli/remote_questions.h"
#include "ops/cli/terminal.h"
#include "ops/query/local_names.h"
#include "ops/query/people.h"
#include "ops/query/record_text.h"
#include "ops/text/diagnostics.h"
#include "store/file.h"

namespace tacet {
namespace {

void printChanges(const std::vector<Attribution>& changes, LocalNames names, const People& people,
                  const std::string& path) {
  const ChangedFile& last = changes.back().file;
  printLine(names.file(last.repository, last.change.path).value_or(nameAsUtf8(path)));
  Table table({"TIME (UTC)", "ACTION", "PERSON", "SESSION", "SEEN AS", "BRANCH"});
  for (const Attribution& change : changes) {
    const ChangedFile& file = change.file;
    const bool own = isOwnWork(file.source);
    const std::string_view seenAs =
        file.source == ChangeSource::Scan ? "a change in a call" : describeSource(file.source);
    table.add({formatTime(change.callAt.value_or(file.position.at)),
               nameOf(file.change.action),
               own ? people.label(file.actorId, change.tenant) : "?",
               abbreviated(change.sessionId.text()),
               {std::string(seenAs), own ? Tone::Plain : Tone::Caution},
               names.branch(file.repository, change.branch).value_or("n/a")});
  }
  table.print();
}

void noteIfOutsideRepositories(const std::string& path) {
  if (!locate(resolvedPath(path)).repository)
    printError("that path is in no git repository; to ask about a project's file, run this in a clone of it");
}

/// As the list of an SQL `IN`.
int printDigests(const Invocation& call, const std::set<StoredName>& names, const std::string& path) {
  if (std::error_code absent; std::filesystem::is_directory(path, absent))
    throw usageError(nameAsUtf8(path) + " is a folder; name a file in it");
  if (names.empty()) throw Error("there is no link key to make digests with; set link_key_file");
  if (call.json()) {
    printJsonObjects(names, [](JsonWriter& out, const StoredName& name) {
      out.field("repository", name.first).field("path", name.second);
    });
  } else {
    printLine(joined(names, ", ", [](const StoredName& name) {
      return "('" + (name.first ? name.first->text() : "") + "', '" + name.second.text() + "')";
    }));
  }
  noteIfOutsideRepositories(path);
  return 0;
}

int findChanges(const Invocation& call) {
  const Layout layout = call.layout();
  const std::string path = call.value("PATH").value_or("");
  if (path.empty()) throw usageError("name a file");
  Index index(layout, Look::AtChanges);
  const std::vector<LinkKey> keys = call.linkKeys();
  if (call.has("--digests")) return printDigests(call, storedNamesOf(index, keys, path), path);
  const Filter party = partyFrom(call, call.settings());
  const WhoChanged answer = whoChanged(index, keys, path, party);

  if (call.json()) {
    printJsonObjects(answer.changes, writeChange);
  } else if (!answer.changes.empty()) {
    printChanges(answer.changes, LocalNames(keys, parentOf(path), &index), call.people(), path);
  } else {
    const std::string whose = party.choosesSessions() ? " of that person, team or tenant" : "";
    printNoMatch(call, index,
                 answer.missing.any() ? "Whether an agent" + whose + " changed " + nameAsUtf8(path) +
                                            " is unknown: evidence is missing."
                                      : "No recorded session" + whose + " changed " + nameAsUtf8(path) + ".");
    noteIfOutsideRepositories(path);
  }

  noteNarrowScope();
  reportMissing(answer.missing);
  return answer.fails() ? 1 : 0;
}

}  // namespace

Command whoCommand() {
  return {"who", "List the sessions that changed a file",
          withPartyOptions({{"PATH", Takes::RequiredValue, "The file, which need not exist any more"},
                            {"--digests", Takes::Nothing,
                             "Print only the digests that records know it by, to ask ClickHouse with"},
                            jsonOption()}),
          findChanges};
}

}  // namespace tacet
