#pragma once

// A tool takes its arguments as a command takes options, so both check and spell them alike.

#include "config/settings.h"
#include "ops/mcp/page.h"
#include "ops/query/store_access.h"
#include "ops/text/arguments.h"
#include "store/digests.h"
#include "store/keys.h"
#include "store/layout.h"

namespace tacet {

/// One call of a tool. The settings are read anew for each.
struct McpCall : Arguments {
  explicit McpCall(Given given);

  const Settings& settings() const { return trustworthy(settings_); }
  Layout layout() const { return Layout(settings().dir); }
  std::vector<LinkKey> linkKeys() const { return linkKeysToSearch(settings()); }

 private:
  Settings settings_ = loadSettings();
};

struct McpTool {
  enum class Dialect : std::uint8_t {
    Own,
    Veritio,      ///< Text only, and a failure is a protocol error.
    VeritioList,  ///< The same, but the answer is a bare array.
  };
  /// A member of the answer. `types` are JSON Schema's, with `|` between them.
  struct Member {
    std::string_view name;
    std::string_view types;
    std::string_view help;
  };

  std::string_view name;
  std::string_view title;
  std::string_view description;
  /// `--since` is the argument `since`. Every tool also takes `cursor` and `limit`.
  std::vector<Option> options;
  /// Writes the answer's members, or a `VeritioList`'s array. Throws `Error`.
  std::function<void(const McpCall&, Page&, JsonWriter&)> answer;
  std::vector<Member> members;
  Dialect dialect = Dialect::Own;
  bool needsTheClone = false;  ///< With `--server` it runs here, over lookups. The others run on the server.
};

Option sessionIdOption();

void writeInputSchema(JsonWriter& out, const McpTool& tool);
void writeOutputSchema(JsonWriter& out, const McpTool& tool);

/// For arguments that have been checked.
std::vector<std::string> answerPage(const McpTool& tool, const McpCall& call, std::size_t pageBytes);

/// One page of the answer as a JSON text. A bare array that goes on or lacks evidence is followed by a
/// second. Throws `Error`, in whose message options are spelled as arguments.
std::vector<std::string> callTool(const McpTool& tool, Json arguments, std::size_t pageBytes);

}  // namespace tacet
