#include "tests/loss/team.h"

#include <sys/stat.h>

#include <algorithm>
#include <filesystem>
#include <fstream>

#include "config/settings.h"
#include "config/text.h"
#include "spool/send/http.h"

namespace tacet::test {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kNoSession = "never";

/// Another build's programs can be put to the same test.
std::string programUnderTest(const std::string& name) {
  const auto folder = processVariable("LOSS_PROGRAMS");
  return folder ? *folder + "/" + name : programPath(name);
}

bool isLog(const std::string& path) {
  return path.ends_with("/ledger.jsonl") || (path.ends_with(".jsonl") && contains(path, "/sessions/"));
}

std::string transcriptLine(const std::string& folder, const std::string& type, const std::string& message) {
  return R"({"timestamp":")" + Timestamp::now().text() + R"(","cwd":)" + jsonString(folder) + R"(,"type":")" +
         type + R"(","message":{"role":")" + type + "\"," + message + "}}\n";
}

}  // namespace

Lines linesUnder(const std::string& folder) {
  Lines lines;
  for (const std::string& path : filesUnder(folder)) {
    const std::string text = isLog(path) ? readText(path) : "";
    for (const std::string_view line : split(std::string_view(text).substr(0, text.rfind('\n') + 1), '\n'))
      lines.emplace(line);
  }
  return lines;
}

void copyExactly(const std::string& from, const std::string& to) {
  fs::remove_all(to);
  if (fs::is_directory(from)) {
    fs::create_directory(to, from);
    for (const std::string& name : listFolder(from)) copyExactly(from + "/" + name, to + "/" + name);
  } else {
    fs::copy_file(from, to);
  }
  fs::last_write_time(to, fs::last_write_time(from));
}

Team::Team(std::string root, Variables variables) : root_(std::move(root)), variables_(std::move(variables)) {
  variables_["GIT_CONFIG_GLOBAL"] = variables_.at("HOME") + "/.gitconfig";
  outage_.answer({.status = 503});
  play();
  learnNames();
  denial_ = tacet("ann", {"show", std::string(kNoSession)}).err;
  server_.reset();
  copyExactly(folder(), healthy());
  copyExactly(root_ + "/app/" + kSharedFile, scratch("shared"));
  for (const std::string machine : {"ann", "bob", "eve", "ci"})
    truth_.lines[machine] = linesUnder(store(machine));
  const std::string acts = readText(store(kServer) + "/ledger.jsonl");
  for (const std::string_view line : split(acts, '\n')) truth_.lines[kServer].emplace(line);
  healthyTruth_ = truth_;
}

void Team::play() {
  inRepositories(R"(export GIT_AUTHOR_DATE="2020-01-01T00:00:00Z" GIT_COMMITTER_DATE="2020-01-01T00:00:00Z"
      for name in app site legacy; do
        git init -q --template= $name; cd $name; git config maintenance.auto false
        git remote add origin git@example.invalid:acme/$name.git
        echo $name >notes.txt; git add -A; git commit -qm first; cd ..
      done)");
  witness_ = must(kServer, {"serve", "vkey"})["witness"].text();
  for (const std::string place : {"server", "ann", "bob", "eve", "ci"}) setUp(place);
  startServer();
  deliverSession("ann", "ann-old", "legacy");
  backUp();

  cutOff_ = Timestamp::now().text();
  for (const std::string place : {"ann", "server"}) must(place, {"prune", "--older-than", cutOff_, "--yes"});
  truth_.prunedTurns.swap(truth_.turns);
  for (Turn& turn : truth_.prunedTurns) turn.pruned = true;
  inRepositories("cd app; git commit -q --allow-empty -m base; git tag base");
  deliverSession("eve", "eve-1", "app");
  deliverSession("bob", "bob-1", "app");
  work({"ann", "ann-1", "app", "ann-1.c", "toolu_ann-1_write"});
  must("ann", {"flush"});
  backUp();

  work({"ann", "ann-1", "app", kSharedFile, "toolu_ann-1_shell"});
  deliverSession("ci", "ci-1", "app");
  must(kServer, {"hold", "add", "--actor", "bob", "--reason", "case 12"});
  must("ann", {"hold", "add", "--session", "ann-1", "--reason", "case 12"});
  for (const std::string& laptop : kLaptops) must(laptop, {"flush"});
  backUp();

  const JsonDocument eves = must(kServer, {"fleet", "--actor", "eve"});
  must(kServer,
       {"fleet", "retire", std::string(eves["machines"].at(0)["machineId"].text()), "--reason", "left"});
  deliverSession("bob", "bob-2", "site");
  deliverSession("ann", "ann-2", "app");
  backUp();

  work({"bob", "bob-3", "app", "bob-3.c", "toolu_bob-3_write"}, Route::Outage);
  work({"bob", "bob-3", "app", kSharedFile, "toolu_bob-3_shell"}, Route::Outage);
  tacet("bob", {"settle"}, {}, Route::Outage);
  inRepositories("cd app; echo mine >" + kHandWrittenFile + "; git add *.c; git commit -qm all");
}

void Team::setUp(const std::string& place) {
  const std::string settings = home(place) + "/.config/tacet/";
  const auto writePrivately = [&settings](const std::string& name, const std::string& text) {
    replaceFile(settings + name, text, Durability::Unsynced);
  };
  writePrivately("link.key", std::string(32, 'a') + std::string(32, '7') + "\n");
  const std::string shared =
      "link_key_file = \"~/.config/tacet/link.key\"\nwitness_vkey = \"" + witness_ + "\"\n";
  if (place == kServer) return writePrivately("config.toml", shared);

  Strings add{"serve", "key", "add", "--tenant", "acme", "--actor", place};
  if (place == "ci") add.emplace_back("--ephemeral");
  const JsonDocument key = must(kServer, add);
  names_[std::string(key["id"].text())] = place;
  writePrivately("ingest.key", std::string(key["key"].text()) + "\n");
  writePrivately("config.toml", shared + "tenant_id = \"acme\"\nactor_id = \"" + place + "\"\n");
  tacet(place, {"install"}, {}, Route::NotQueued);
}

void Team::deliverSession(const std::string& person, const std::string& session,
                          const std::string& repository) {
  work({person, session, repository, session + ".c", "toolu_" + session + "_write"});
  work({person, session, repository, kSharedFile, "toolu_" + session + "_shell"});
  must(person, {"flush"});
}

void Team::backUp() {
  for (const std::string place : {"server", "ann", "bob"}) tacet(place, {"sessions"});  // For an older index.
  learnNames();
  copyExactly(folder(), backups_.emplace_back(scratch("backup-" + std::to_string(backups_.size()))));
}

void Team::learnNames() {
  for (const std::string machine : {"ann", "bob", "eve", "ci"}) {
    for (const std::string& line : linesUnder(store(machine))) {
      const JsonDocument record(line);
      names_[std::string(record["log"].text())] = record["session"].string().value_or(machine);
    }
  }
}

void Team::work(const Turn& turn, Route route) {
  const std::string repository = root_ + "/" + turn.repository;
  const std::string path = repository + "/" + turn.file;
  const std::string transcript = home(turn.person) + "/.claude/projects/-project/" + turn.session + ".jsonl";
  const auto send = [&](const std::string& event, const std::string& members) {
    run(turn.person, {programUnderTest("tacet-hook")},
        R"({"session_id":")" + turn.session + R"(","cwd":)" + jsonString(repository) +
            R"(,"transcript_path":)" + jsonString(transcript) + R"(,"hook_event_name":")" + event + "\"" +
            members + "}",
        route);
  };
  const auto transcribe = [&](const std::string& type, const std::string& message) {
    File::openToAppend(transcript).write(transcriptLine(repository, type, message));
  };
  const bool shell = turn.call.ends_with("_shell");
  const std::string tool = shell ? R"("Bash")" : R"("Write")";
  const std::string input =
      shell ? R"({"command":"echo )" + turn.call + " >" + turn.file + "\"}"
            : R"({"file_path":)" + jsonString(path) + R"(,"content":")" + turn.call + "\\n\"}";
  const std::string call =
      R"(,"tool_name":)" + tool + R"(,"tool_use_id":")" + turn.call + R"(","tool_input":)" + input;

  if (std::ranges::count(truth_.turns, turn.session, &Turn::session) == 0)
    send("SessionStart", R"(,"source":"startup")");
  transcribe("user", R"("content":)" + jsonString(turn.prompt()));
  send("UserPromptSubmit", R"(,"prompt":)" + jsonString(turn.prompt()));
  transcribe("assistant", R"("content":[{"type":"tool_use","id":")" + turn.call + R"(","name":)" + tool +
                              R"(,"input":)" + input + "}]");
  send("PreToolUse", call);
  writeText(path, turn.call + "\n");
  send("PostToolUse", call + R"(,"tool_response":{},"duration_ms":5)");
  transcribe("user",
             R"("content":[{"type":"tool_result","tool_use_id":")" + turn.call + R"(","content":"ok"}])");
  transcribe("assistant", R"("id":"msg_)" + turn.call +
                              R"(","model":"claude","content":[{"type":"text","text":"Done"}],)"
                              R"("usage":{"input_tokens":10,"output_tokens":)" +
                              std::to_string(kOutputTokensPerTurn) + "}");
  send("Stop", R"(,"last_assistant_message":"Done")");
  truth_.turns.push_back(turn);
}

void Team::reset() {
  server_.reset();
  url_.clear();
  outage_.takeRequests();
  swallower_.takeRequests();
  copyExactly(healthy(), folder());
  copyExactly(scratch("shared"), root_ + "/app/" + kSharedFile);
  truth_ = healthyTruth_;
}

void Team::startServer() {
  const auto announced = listen(server_, kServer, "serve");
  url_ = announced ? (*announced)["url"].text() : "";
}

std::optional<JsonDocument> Team::listen(std::optional<Process>& process, const std::string& place,
                                         const std::string& command) const {
  const std::string pipe = scratch("announcement");
  fs::remove(pipe);
  ::mkfifo(pipe.c_str(), 0600);
  process.emplace(Strings{"sh", "-c", R"(exec "$@" >"$0")", pipe, programUnderTest("tacet"), command,
                          "--json", "--listen", "127.0.0.1:0"},
                  variablesOf(place, Route::Server), root_ + "/app");
  std::string line;
  std::getline(std::ifstream(pipe), line);
  return JsonDocument::tryParse(line);
}

std::string Team::denialOf(const std::string& session) const {
  return std::string(denial_).replace(denial_.find(kNoSession), kNoSession.size(), session);
}

bool Team::takesKeyOf(const std::string& person) const {
  const std::string key(trimmed(readText(home(person) + "/.config/tacet/ingest.key")));
  const HttpRequest request{
      url_ + "/api/ingest", {"Authorization: Bearer " + key}, R"({"events":[],"edges":[]})"};
  return !url_.empty() && HttpClient({.url = url_}).post(request, std::chrono::minutes(1)).successful();
}

std::string Team::home(const std::string& place) const {
  return (place == "eve" || place == "ci" ? root_ : folder()) + "/" + place;
}

Variables Team::variablesOf(const std::string& place, Route route) const {
  Variables variables = variables_;
  variables["HOME"] = home(place);
  variables["CLAUDE_CONFIG_DIR"] = home(place) + "/.claude";
  variables["TACET_DIR"] = store(place);
  if (place == kServer || route == Route::NotQueued) return variables;
  std::string url = route == Route::Outage || url_.empty() ? outage_.url() : url_;
  if (route == Route::Swallowed) url = swallower_.url();
  variables["TACET_INGEST_URL"] = url + "/api/ingest";
  variables["TACET_INGEST_KEY_FILE"] = home(place) + "/.config/tacet/ingest.key";
  return variables;
}

RunResult Team::run(const std::string& place, const Strings& command, std::string_view input,
                    Route route) const {
  Process process(command, variablesOf(place, route), root_ + "/app");
  process.send(input);
  process.closeInput();
  return process.wait();
}

RunResult Team::tacet(const std::string& place, Strings arguments, std::string_view input,
                      Route route) const {
  arguments.insert(arguments.begin(), programUnderTest("tacet"));
  return run(place, arguments, input, route);
}

RunResult Team::flush(const std::string& laptop) const {
  return run(laptop, {programUnderTest("tacet-manual-clock"), "flush", "--timeout", "10", "--json"}, {},
             Route::Server);
}

JsonDocument Team::must(const std::string& place, Strings arguments) const {
  arguments.emplace_back("--json");
  const RunResult result = tacet(place, arguments);
  if (result.status != 0 || !result.err.empty())
    throw Error("`" + arguments.front() + "` on " + place + ": " + result.out + result.err);
  return result.json();
}

void Team::inRepositories(const std::string& script) const {
  const RunResult result = Process({"bash", "-ec", script}, variables_, root_).wait();
  if (result.status != 0) throw Error(script + ": " + result.err);
}

}  // namespace tacet::test
