#include "ops/cli/terminal.h"
#include "ops/query/commands.h"
#include "ops/query/who.h"
#include "store/error.h"
#include "store/json_writer.h"
#include "store/keys.h"

namespace tacet {
namespace {

int findChanges(const Invocation& call) {
  const Layout layout = call.layout();
  const std::string path = call.value("PATH").value_or("");
  if (path.empty()) throw Error("name a file", Error::Kind::Usage);
  Index index(layout);
  const WhoChanged answer = whoChanged(index, knownLinkKeys(layout, call.settings()), path);

  if (call.json()) {
    JsonWriter out;
    out.objects(answer.changes, [&out](const Attribution& change) {
      const ChangedFile& file = change.file;
      out.field("sessionId", change.sessionId).field("actorId", file.actorId).field("at", file.position.at);
      out.field("action", file.change.action)
          .field("source", file.source)
          .field("toolCallId", file.toolCallId);
      out.field("seq", file.position.seq);
    });
    printJson(out.text());
  } else if (!answer.changes.empty()) {
    Table table({"TIME (UTC)", "ACTION", "HUMAN", "SESSION", "SEEN AS"});
    for (const auto& [session, file] : answer.changes) {
      table.add({formatTime(file.position.at), nameOf(file.change.action), abbreviated(file.actorId.text()),
                 abbreviated(session.text()),
                 file.source == ChangeSource::Edit ? "an edit" : "a change in a turn"});
    }
    table.print();
  } else if (answer.unsearchable.empty()) {
    printLine("No recorded session changed " + path + ".");
  }

  if (answer.unsearchable.empty()) return 0;
  printError(counted(std::ssize(answer.unsearchable), "session is", "sessions are") +
             " unsearchable, such as " + answer.unsearchable.front().text() +
             ": set TACET_LINK_KEY_FILE to the link key used then");
  return 1;
}

}  // namespace

Command whoCommand() {
  return {"who",
          "List the sessions that changed a file",
          {{"PATH", Option::Takes::RequiredValue, "The file, which need not exist any more"}, jsonOption()},
          findChanges};
}

}  // namespace tacet
