#include "tests/ui/ui_sandbox.h"

#include <sys/stat.h>

#include <fstream>

#include "store/store.h"

namespace tacet::test {

std::string cardOf(const std::string& page, const std::string& title) {
  const auto start = page.find("<h2>" + title + "</h2>");
  return start == std::string::npos ? "" : page.substr(start, page.find("</section>", start) - start);
}

Count rowsIn(const std::string& card) {
  Count rows = 0;
  for (auto at = card.find("</td></tr>"); at != std::string::npos; at = card.find("</td></tr>", at + 1))
    ++rows;
  return rows;
}

void addSessions(const Layout& layout, int first, int count) {
  Settings settings;
  settings.dir = layout.root();
  const Store store(settings);
  const std::vector<Body> records{
      ToolCalled{
          .risk = Risk::Destructive, .tool = Identifier::of("Bash"), .toolCallId = Identifier::of("a")},
      Gap{.reason = GapReason::ScanFailed}};
  for (int number = first; number < first + count; ++number) {
    store.openSession(Identifier::of("session" + std::to_string(number) + "x"), Runtime::ClaudeCode)
        .append(records, Timestamp::now());
  }
}

void addPauses(const Layout& layout, int count) {
  const SpoolOperated pause{.actorId = Identifier::of("dev"), .target = Identifier::of("ingest")};
  LogWriter(layout.ledger(), std::nullopt, Identifier::of("local"))
      .append(std::vector<Body>(count, pause), Timestamp::now());
}

JsonDocument UiSandbox::startListening(std::optional<Process>& process, const std::string& command,
                                       const Strings& options) {
  const std::string pipe = root + "/" + command + ".announcement";
  ::mkfifo(pipe.c_str(), 0600);
  Strings words{"sh",    "-c",     R"(exec "$@" >"$0")", pipe,         programPath("tacet"),
                command, "--json", "--listen",           "127.0.0.1:0"};
  words.insert(words.end(), options.begin(), options.end());
  process.emplace(words, variables, project);
  std::string line;
  std::getline(std::ifstream(pipe), line);
  if (line.empty()) throw Error(process->wait().err);
  return JsonDocument(line);
}

void UiSandbox::startUi(const Strings& options) {
  ui.reset();
  const JsonDocument announced = startListening(ui, "ui", options);
  url = announced["url"].text();
  origin = url.substr(0, url.find("/?"));
  token = announced["token"].text();
}

void UiSandbox::operate(const Strings& arguments) const {
  const RunResult result = tacet(arguments);
  EXPECT_EQ(result.status, 0) << arguments.front() << ": " << result.err << result.out;
}

std::string UiSandbox::report(Strings options, int status) const {
  options.insert(options.begin(), {"report", "-o", root + "/report.html"});
  const RunResult result = tacet(options);
  EXPECT_EQ(result.status, status) << result.err;
  return readText(root + "/report.html");
}

}  // namespace tacet::test
