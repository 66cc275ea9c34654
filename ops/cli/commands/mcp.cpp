
#include <unistd.h>

#include <cstdio>

#include "config/text.h"
#include "ops/cli/command.h"
#include "ops/cli/commands.h"
#include "ops/cli/terminal.h"
#include "ops/mcp/server.h"
#include "ops/mcp/tools.h"
#include "ops/text/diagnostics.h"
#include "store/file.h"

namespace tacet {
namespace {

/// Digests cost about a token for two bytes, and Claude Code takes 25,000 tokens from a tool.
constexpr std::int64_t kDefaultPageBytes = 32 << 10;

/// Nothing at the end of the input. A line past the limit is cut just after it.
std::optional<std::string> nextLine() {
  std::string line;
  for (int byte = 0; (byte = getchar_unlocked()) != EOF;) {
    if (byte == '\n') return line;
    if (line.size() <= kMaxMcpMessageBytes) line.push_back(static_cast<char>(byte));
  }
  if (std::ferror(stdin) != 0) throwSystemError("read", "the input");
  return line.empty() ? std::nullopt : std::optional(line);
}

int serveMcp(const Invocation& call) {
  std::vector<McpTool> tools = ownTools();
  std::ranges::move(veritioTools(), std::back_inserter(tools));
  McpServer server(std::move(tools),
                   call.number("--page-bytes", kLeastPageBytes, kMostPageBytes).value_or(kDefaultPageBytes));
  if (::isatty(STDIN_FILENO) != 0)
    printError(
        "waiting for an MCP client's messages; `claude mcp add tacet -- tacet mcp` registers this command");

  while (auto line = nextLine()) {
    if (line->size() <= kMaxMcpMessageBytes && trimmed(withoutBom(*line)).empty()) continue;
    const std::string reply = server.reply(std::move(*line));
    if (reply.empty()) continue;
    printJson(reply);
    if (std::fflush(stdout) != 0) throwSystemError("write", "the output");
  }
  return 0;
}

}  // namespace

Command mcpCommand() {
  return {"mcp",
          "Answer an agent's questions about the evidence, as a read-only MCP server on stdio",
          {{"--page-bytes", Takes::Value, "The size of a page of results; 32768 unless given", "N"}},
          serveMcp};
}

}  // namespace tacet
