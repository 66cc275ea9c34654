#include "tests/bench/workbench.h"

#include <cstdlib>
#include <filesystem>

#include "config/settings.h"
#include "store/error.h"
#include "store/file.h"
#include "store/json_writer.h"

namespace tacet::bench {

namespace fs = std::filesystem;

std::string sourcePath(const std::string& relative) {
  return TACET_SOURCE_DIR "/" + relative;
}

std::string programPath(const std::string& name) {
  return TACET_PROGRAM_DIR "/" + name;
}

Workbench::Workbench() : root(fs::canonical(fs::temp_directory_path()) / "tacet-bench-XXXXXX") {
  if (::mkdtemp(root.data()) == nullptr) throwSystemError("create", root);
  project = root + "/project";
  makeFolders(project, Durability::Unsynced);
  const std::string home = root + "/home";
  replaceFile(home + "/.gitconfig", "[user]\nname = Dev\nemail = dev@example.invalid\n[gc]\nauto = 0\n",
              Durability::Unsynced);
  variables = {{"HOME", home},
               {"CLAUDE_CONFIG_DIR", home + "/.claude"},
               {"PATH", processVariable("PATH").value_or("/usr/bin:/bin")},
               {"TACET_DIR", root + "/store"},
               {"TACET_BACKGROUND", "0"}};
  shell("git init -q; git commit -q --allow-empty -m first");
}

Workbench::~Workbench() {
  std::error_code ignored;
  fs::remove_all(root, ignored);
}

Command Workbench::command(std::vector<std::string> arguments, std::string input) const {
  return {std::move(arguments), variables, project, std::move(input)};
}

Command Workbench::tacet(std::vector<std::string> arguments) const {
  arguments.insert(arguments.begin(), programPath("tacet"));
  return command(std::move(arguments));
}

Command Workbench::hook(std::string_view event, std::string_view members) const {
  JsonWriter out;
  out.object([&] {
    out.field("session_id", session).field("cwd", project).field("hook_event_name", event);
    out.field("transcript_path", root + "/home/.claude/projects/project/" + session + ".jsonl");
    out.field("permission_mode", std::string_view("default"));
  });
  std::string payload = out.take();
  if (!members.empty()) payload.insert(payload.size() - 1, "," + std::string(members));
  return command({programPath("tacet-hook")}, payload + "\n");
}

Command Workbench::shellCall(std::string_view event, int number) const {
  std::string members = R"("tool_name":"Bash","tool_use_id":")" + toolCallId(number) +
                        R"(","tool_input":{"command":"git diff --stat && make -j2 test 2>&1 | tail -n 20",)"
                        R"("description":"Run the tests )" +
                        std::string(500, '.') + "\"}";
  if (event == "PostToolUse") {
    members +=
        R"(,"tool_response":{"stdout":"42 passed\n","stderr":"","interrupted":false},"duration_ms":1840)";
  }
  return hook(event, members);
}

void Workbench::startTurn() const {
  execute(hook("SessionStart", R"("source":"startup")"));
  execute(hook("UserPromptSubmit", R"("prompt":"go")"));
}

void Workbench::shell(const std::string& script) const {
  execute(command({"bash", "-ec", script}));
}

std::string toolCallId(int number) {
  return "toolu_01A09q90qw90lq917" + std::to_string(1'000'000 + number);
}

void require(bool holds, const std::string& expectation) {
  if (!holds) throw Error("expected " + expectation);
}

double peakMegabytes(Command command) {
  command.arguments.insert(command.arguments.begin(), programPath("bench-peak-memory"));
  return std::stod(execute(command).out) * 1024 / 1e6;
}

std::int64_t bytesUnder(const std::string& folder) {
  std::int64_t bytes = 0;
  for (const auto& entry : fs::recursive_directory_iterator(folder)) {
    if (entry.is_regular_file()) bytes += static_cast<std::int64_t>(entry.file_size());
  }
  return bytes;
}

}  // namespace tacet::bench
