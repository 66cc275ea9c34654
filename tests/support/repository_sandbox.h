#pragma once

#include "store/digests.h"
#include "tests/support/sandbox.h"

namespace tacet::test {

/// Returns once a file that is written in `folder` is stamped later than any record so far.
void awaitFileClock(const std::string& folder);

/// The project is a repository with `a`, `b` and `sub/c` committed, and a session has started in it.
class RepositorySandbox : public Sandbox {
 protected:
  RepositorySandbox();

  void prompt() const { send("UserPromptSubmit", R"("prompt":"go")"); }
  /// A prompt, the script as a call, and a Stop.
  void turn(const std::string& script);
  /// Runs the script as a shell call. The calls' ids are `shell1`, `shell2` and so on.
  void call(const std::string& script);
  /// Runs it as a person would, clearly apart from any call.
  void byHand(const std::string& script) const;
  /// PreToolUse, the script in the tool's place, and PostToolUse. `path` is under the project unless
  /// absolute.
  void edit(const std::string& path, const std::string& script, const std::string& tool = "Edit");

  LinkKey linkKey() const;
  /// The session's changes as "action name", sorted. A file that is not one of `names` is "?".
  Strings changes(const Strings& names = {"a", "b", "sub/c", "new"}) const;
  Strings gaps() const { return column(show()["gaps"], "reason"); }

 private:
  int edits_ = 0;
  int calls_ = 0;
};

}  // namespace tacet::test
