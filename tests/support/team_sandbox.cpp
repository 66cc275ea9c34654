#include "tests/support/team_sandbox.h"

#include <sys/stat.h>

#include <fstream>

#include "config/text.h"

namespace tacet::test {

TeamSandbox::TeamSandbox() : serverVariables(variables) {
  serverVariables["TACET_DIR"] = root + "/server";
}

void TeamSandbox::startServer(const Strings& options) {
  const std::string pipe = root + "/announcement";
  ::mkfifo(pipe.c_str(), 0600);
  const std::string address = url.empty() ? "127.0.0.1:0" : url.substr(url.find("//") + 2);
  Strings command{"sh",    "-c",     R"(exec "$@" >"$0")", pipe,   programPath("tacet"),
                  "serve", "--json", "--listen",           address};
  command.insert(command.end(), options.begin(), options.end());
  server.emplace(command, serverVariables, project);
  std::string line;
  std::getline(std::ifstream(pipe), line);
  if (line.empty()) throw Error(server->wait().err);
  url = JsonDocument(line)["url"].text();
  witness = JsonDocument(line)["witness"].text();
}

RunResult TeamSandbox::onServer(Strings arguments) const {
  arguments.insert(arguments.begin(), programPath("tacet"));
  Process process(arguments, serverVariables, project);
  process.closeInput();
  return process.wait();
}

JsonDocument TeamSandbox::askServer(Strings arguments) const {
  arguments.emplace_back("--json");
  const RunResult result = onServer(arguments);
  EXPECT_EQ(result.status, 0) << arguments.front() << ": " << result.out << result.err;
  return result.json();
}

std::string TeamSandbox::addKey(Strings options) const {
  options.insert(options.begin(), {"serve", "key", "add"});
  return std::string(askServer(options)["key"].text());
}

void TeamSandbox::join(const std::string& name, const std::string& tenant, std::string key) {
  if (!server) startServer();
  variables["TACET_DIR"] = root + "/" + name;
  variables["TACET_TENANT_ID"] = tenant;
  variables["TACET_INGEST_URL"] = url + "/api/ingest";
  variables["TACET_INGEST_KEY"] =
      key.empty() ? addKey({"--tenant", tenant, "--actor", name}) : std::move(key);
  variables["TACET_WITNESS_VKEY"] = witness;
  machines_[name] = variables;
  session = name;
  send("SessionStart", R"("source":"startup")");
}

void TeamSandbox::use(const std::string& name) {
  variables = machines_.at(name);
  session = name;
}

void TeamSandbox::turn() {
  hook(payload("UserPromptSubmit", R"("prompt":"CANARY")"));
  hook(payload("PostToolUse",
               bashCall("toolu_" + std::to_string(++calls_), "echo CANARY") + R"(,"tool_response":{})"));
  hook(payload("Stop"));
}

void TeamSandbox::flush() const {
  const RunResult result = tacet({"flush", "--timeout", "30"});
  EXPECT_EQ(result.status, 0) << result.out << result.err;
}

HttpResponse TeamSandbox::post(const std::string& path, const std::string& body,
                               const Strings& headers) const {
  HttpRequest request{url + path, headers, body};
  request.headers.push_back("Authorization: Bearer " + variables.at("TACET_INGEST_KEY"));
  return HttpClient({.url = url}).post(request, std::chrono::minutes(1));
}

std::string TeamSandbox::bodyOf(const Strings& lines) {
  std::string events;
  for (const std::string& line : lines)
    events += std::string(events.empty() ? "" : ",") + R"({"metadata":{"record":)" + jsonString(line) + "}}";
  return R"({"events":[)" + events + R"(],"edges":[]})";
}

Strings TeamSandbox::linesOf(const std::string& path) {
  const std::string text = readText(path);
  const auto lines = split(text, '\n');
  return {lines.begin(), lines.end()};
}

Strings TeamSandbox::replicated() const {
  Strings lines;
  for (const std::string& file : filesUnder(root + "/server/machines")) {
    if (file.ends_with(".jsonl")) std::ranges::move(linesOf(file), std::back_inserter(lines));
  }
  return lines;
}

std::string TeamSandbox::flagsOf(const std::string& actor, Strings options) const {
  options.insert(options.begin(), "fleet");
  const JsonDocument fleet = askServer(options);
  std::string flags;
  for (const Json machine : fleet["machines"].items()) {
    if (machine["actorId"].text() == actor && machine["flags"].canonical() != "[]")
      flags += machine["flags"].canonical();
  }
  return flags;
}

}  // namespace tacet::test
