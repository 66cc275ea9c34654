#include "tests/support/sandbox.h"

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <fstream>

#include "config/settings.h"
#include "config/text.h"
#include "hook/event.h"
#include "store/json_writer.h"
#include "store/log.h"

namespace tacet::test {

namespace fs = std::filesystem;

namespace {

constexpr const char* kMemoryFolder = "/dev/shm";

bool hasRoomInMemory() {
  std::error_code missing;
  const fs::space_info space = fs::space(kMemoryFolder, missing);
  return !missing && space.available >= 1'000'000'000;
}

}  // namespace

std::string sourcePath(const std::string& relative) {
  return TACET_SOURCE_DIR "/" + relative;
}

std::string sharedPath(const std::string& relative) {
  return fs::exists(sourcePath("../shared/public")) ? sourcePath("../shared/" + relative) : "";
}

std::string programPath(const std::string& name) {
  return TACET_PROGRAM_DIR "/" + name;
}

bool runningInCi() {
  return processVariable("CI").has_value();
}

void writeText(const std::string& path, std::string_view text) {
  fs::create_directories(parentOf(path));
  std::ofstream(path, std::ios::binary) << text;
}

std::string readText(const std::string& path) {
  if (auto text = readFile(path)) return *text;
  throw Error("no such file: " + path);
}

Strings filesUnder(const std::string& folder) {
  Strings files;
  if (!fs::exists(folder)) return files;
  for (const auto& entry : fs::recursive_directory_iterator(folder)) {
    if (entry.is_regular_file()) files.push_back(entry.path());
  }
  std::ranges::sort(files);
  return files;
}

std::string jsonString(std::string_view text) {
  JsonWriter out;
  out.value(text);
  return out.take();
}

Strings column(Json items, std::string_view key) {
  Strings values;
  for (const Json item : items.items()) {
    values.push_back(item[key].string() ? std::string(item[key].text()) : item[key].canonical());
  }
  return values;
}

Sandbox::Sandbox(Medium medium) {
  const bool inMemory = medium == Medium::Memory && hasRoomInMemory();
  std::string pattern =
      fs::canonical(inMemory ? kMemoryFolder : fs::temp_directory_path()) / "tacet-test-XXXXXX";
  if (::mkdtemp(pattern.data()) == nullptr) throwSystemError("create", pattern);
  root = pattern;
  home = root + "/home";
  cwd = project = root + "/project";
  fs::create_directory(project);
  writeText(home + "/.gitconfig",
            "[user]\nname = Dev\nemail = dev@example.invalid\n[init]\ndefaultBranch = main\n");
  variables = {{"HOME", home},
               {"LOGNAME", "tester"},
               {"CLAUDE_CONFIG_DIR", home + "/.claude"},
               {"PATH", processVariable("PATH").value_or("/usr/bin:/bin")},
               {"TACET_DIR", root + "/store"},
               {"TACET_BACKGROUND", "0"},
               // A finding must not look like the programs' own exit status 1.
               {"ASAN_OPTIONS", "exitcode=99"},
               {"UBSAN_OPTIONS", "exitcode=99"}};
}

Sandbox::~Sandbox() {
  std::error_code ignored;
  fs::remove_all(root, ignored);
}

RunResult Sandbox::run(const Strings& arguments, std::string_view input) const {
  Process process = start(arguments);
  process.send(input);
  process.closeInput();
  return process.wait();
}

RunResult Sandbox::tacet(Strings arguments, std::string_view input) const {
  arguments.insert(arguments.begin(), programPath("tacet"));
  return run(arguments, input);
}

std::string Sandbox::shell(const std::string& script) const {
  const RunResult result = run({"bash", "-ec", script});
  EXPECT_EQ(result.status, 0) << script << "\n" << result.out << result.err;
  return std::string(trimmed(result.out));
}

std::string Sandbox::payload(std::string_view event, std::string_view members) const {
  return R"({"session_id":)" + jsonString(session) + R"(,"cwd":)" + jsonString(cwd) +
         R"(,"hook_event_name":)" + jsonString(event) + (members.empty() ? "" : ",") + std::string(members) +
         "}\n";
}

void Sandbox::send(std::string_view event, std::string_view members) const {
  const RunResult result = hook(payload(event, members));
  EXPECT_EQ(result.status, 0) << event;
  EXPECT_EQ(result.out + result.err, "") << event;
}

std::string Sandbox::bashCall(std::string_view id, std::string_view command) {
  return R"("tool_name":"Bash","tool_use_id":)" + jsonString(id) + R"(,"tool_input":{"command":)" +
         jsonString(command) + "}";
}

void Sandbox::recordSession(int calls) const {
  send("SessionStart", R"("source":"startup")");
  send("UserPromptSubmit", R"("prompt":"CANARY_PROMPT")");
  for (int call = 1; call <= calls; ++call) {
    const std::string members = bashCall("toolu_" + std::to_string(call), "echo CANARY_COMMAND");
    send("PreToolUse", members);
    send("PostToolUse", members + R"(,"tool_response":{"stdout":"CANARY_OUTPUT"},"duration_ms":5)");
  }
  send("Stop");
  send("SessionEnd", R"("reason":"other")");
}

void Sandbox::replay(const std::string& name) {
  for (const std::string& file : filesUnder(sourcePath("tests/fixtures/payloads/" + name))) {
    const std::string text = readText(file);
    const RunResult result = hook(text);
    EXPECT_EQ(result.status, 0) << file << ": " << result.err;
    if (auto named = readEvent(JsonDocument(text).root()).sessionId; !named.empty())
      session = std::move(named);
  }
}

std::vector<Record> Sandbox::records(const std::string& path) const {
  std::vector<Record> found;
  if (const auto file = File::openToRead(path)) {
    forEachRecord(LineReader(*file),
                  [&found](const Record& record, std::string_view) { found.push_back(record); });
  }
  return found;
}

::testing::AssertionResult Sandbox::verifies() const {
  const RunResult result = tacet({"verify"});
  return ::testing::AssertionResult(result.status == 0) << result.out << result.err;
}

::testing::AssertionResult Sandbox::storeLacks(std::string_view text) const {
  const std::string store = layout().root();
  for (const std::string& file : filesUnder(store)) {
    if (contains(file.substr(store.size()), text) || contains(readText(file), text)) {
      return ::testing::AssertionFailure() << file << " holds " << text;
    }
  }
  return ::testing::AssertionSuccess();
}

}  // namespace tacet::test
