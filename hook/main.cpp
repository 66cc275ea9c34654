// The one fail-open boundary. The client takes exit status 2 as an order to block and can pass stdout to the
// model, so this program exits 0 or 1 whatever happens, and prints nothing there but a `systemMessage`.
// Some clients refuse a call after any failure or output. Wherever one of those may be listening, it exits 0
// and prints nothing at all.

#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdio>
#include <exception>
#include <span>

#include "config/text.h"
#include "config/version.h"
#include "hook/clients/table.h"
#include "hook/recorder.h"
#include "store/file.h"
#include "store/json_writer.h"
#include "store/ownership.h"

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

bool startedByAClientThatFailsClosed() {
  return std::ranges::any_of(kClients, [](const Client* client) {
    return client->failsClosed && processVariable(std::string(client->hookVariable));
  });
}

/// The client that `--client NAME` names. A name that this version does not know is an unknown client's.
std::optional<Runtime> namedClient(std::span<char*> arguments) {
  constexpr std::string_view kOption = "--client";
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    std::string_view name = arguments[i];
    if (takeUntil(name, '=') != kOption) continue;
    if (name.empty() && i + 1 < arguments.size()) name = arguments[i + 1];
    return enumNamed<Runtime>(name).value_or(kUnknownClient.runtime);
  }
  return std::nullopt;
}

/// Sets `silent` as soon as it is known, so that it holds for a later exception too.
int run(std::span<char*> arguments, bool& silent) {
  const std::string_view first = arguments.empty() ? "" : arguments.front();
  if (first == "--version") {
    printLine(stdout, "tacet-hook " + std::string(version()));
    return 0;
  }
  if (first == "--help" || first == "-h") {
    printLine(stderr,
              "usage: tacet-hook [--client NAME]\n"
              "Records the hook event on its standard input. `tacet install` registers it.");
    return 0;
  }

  const auto named = namedClient(arguments);
  silent = startedByAClientThatFailsClosed() || (named && clientOf(*named).failsClosed);
  const Payload payload = readPayload(readInput(STDIN_FILENO), named);
  silent = silent || clientOf(payload.event.runtime).failsClosed;
  const Settings settings = loadSettings();
  if (!silent) {
    if (!arguments.empty() && !named) warn("ignoring its arguments: it takes only --client NAME");
    for (const SettingProblem& problem : settings.problems) warn(problem.message);
  }
  if (!settings.dir.empty()) becomeOwnerOf(Layout(settings.dir));
  const RecordingReport report = recordPayload(payload, settings, projectFolder());
  if (silent) return 0;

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
  bool silent = false;
  const auto fail = [&silent](const char* reason) {
    if (!silent) std::fprintf(stderr, "tacet-hook: this event was not recorded: %s\n", reason);
    return silent ? 0 : 1;
  };
  try {
    tacet::occupyStandardDescriptors();
    return tacet::run(std::span(argv, argc).subspan(argc > 0 ? 1 : 0), silent);
  } catch (const std::bad_alloc&) {
    return fail("out of memory");
  } catch (const std::exception& error) {
    return fail(error.what());
  }
}
