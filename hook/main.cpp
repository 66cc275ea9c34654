// The one fail-open boundary. The client takes exit status 2 as an order to block and can pass stdout to the
// model, so this program exits 0 or 1 whatever happens, and prints nothing there but a `systemMessage`.

#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <exception>
#include <span>

#include "config/version.h"
#include "hook/clients/table.h"
#include "hook/recorder.h"
#include "store/file.h"
#include "store/json_writer.h"

namespace tacet {
namespace {

void printLine(std::FILE* stream, const std::string& line) {
  std::fputs((line + "\n").c_str(), stream);
}

void warn(const std::string& message) {
  printLine(stderr, "tacet-hook: " + message);
}

std::string projectFolder() {
  for (const Client* client : kClients) {
    if (const auto folder = processVariable(std::string(client->projectVariable))) return *folder;
  }
  return "";
}

int run(std::span<char*> arguments) {
  const std::string_view first = arguments.empty() ? "" : arguments.front();
  if (first == "--version") {
    printLine(stdout, "tacet-hook " + std::string(version()));
    return 0;
  }
  if (first == "--help" || first == "-h") {
    printLine(stderr,
              "tacet-hook records the hook event on its standard input. `tacet install` registers it.");
    return 0;
  }
  if (!arguments.empty()) warn("ignoring its arguments: it takes none");

  Input input = readInput(STDIN_FILENO);
  const Settings settings = loadSettings();
  for (const SettingProblem& problem : settings.problems) warn(problem.message);
  const RecordingReport report = recordInput(std::move(input), settings, projectFolder());

  for (const std::string& warning : report.warnings) warn(warning);
  if (!report.inputProblem.empty()) {
    warn(report.inputProblem + "; a gap was recorded");
    return 1;
  }
  if (!report.notice.empty()) {
    JsonWriter out;
    out.object([&] { out.field("systemMessage", report.notice); });
    printLine(stdout, out.text());
  }
  return 0;
}

}  // namespace
}  // namespace tacet

int main(int argc, char** argv) {
  // A closed stderr or a file-size limit must end in an error that is handled, not in a signal.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  try {
    tacet::occupyStandardDescriptors();
    return tacet::run(std::span(argv, argc).subspan(argc > 0 ? 1 : 0));
  } catch (const std::bad_alloc&) {
    std::fputs("tacet-hook: this event was not recorded: out of memory\n", stderr);
    return 1;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "tacet-hook: this event was not recorded: %s\n", error.what());
    return 1;
  }
}
