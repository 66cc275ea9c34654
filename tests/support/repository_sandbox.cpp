#include "tests/support/repository_sandbox.h"

#include <sys/stat.h>

#include <algorithm>
#include <thread>

#include "store/keys.h"
#include "store/platform.h"

namespace tacet::test {

void awaitFileClock(const std::string& folder) {
  const std::string probe = folder + "/clock";
  const std::int64_t after = (Timestamp::now().ms + 1) * 1'000'000;
  for (struct stat status{}; changedNanoseconds(status) <= after; ::stat(probe.c_str(), &status)) {
    std::this_thread::sleep_for(std::chrono::microseconds(500));
    writeText(probe, "x");
  }
}

RepositorySandbox::RepositorySandbox() {
  shell("git init -q; mkdir sub; echo 1 >a; echo 2 >b; echo 3 >sub/c; git add -A; git commit -qm first");
  send("SessionStart", R"("source":"startup")");
}

void RepositorySandbox::turn(const std::string& script) {
  prompt();
  call(script);
  send("Stop");
}

void RepositorySandbox::call(const std::string& script) {
  const std::string members = bashCall("shell" + std::to_string(++calls_), script);
  send("PreToolUse", members);
  byHand(script);
  send("PostToolUse", members);
}

void RepositorySandbox::byHand(const std::string& script) const {
  awaitFileClock(root);
  shell(script);
  awaitFileClock(root);
}

void RepositorySandbox::edit(const std::string& path, const std::string& script, const std::string& tool) {
  const std::string members =
      R"("tool_name":")" + tool + R"(","tool_use_id":"edit)" + std::to_string(++edits_) +
      (tool == "NotebookEdit" ? R"(","tool_input":{"notebook_path":)" : R"(","tool_input":{"file_path":)") +
      jsonString(path.starts_with('/') ? path : project + "/" + path) + "}";
  send("PreToolUse", members);
  shell(script);
  send("PostToolUse", members);
}

LinkKey RepositorySandbox::linkKey() const {
  return LinkKey(ensureKeyFile(layout().linkKey()));
}

Strings RepositorySandbox::changes(const Strings& names) const {
  Variables byDigest;
  for (const std::string& name : names) byDigest[linkKey().digest(Linkable::Path, name).text()] = name;
  Strings found;
  const JsonDocument shown = show();
  for (const Json change : shown["fileChanges"].items()) {
    const auto name = byDigest.find(std::string(change["path"].text()));
    found.push_back(std::string(change["action"].text()) + " " +
                    (name == byDigest.end() ? "?" : name->second));
  }
  std::ranges::sort(found);
  return found;
}

}  // namespace tacet::test
