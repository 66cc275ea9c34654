#include "hook/clients/codex/work_folders.h"

#include <charconv>
#include <filesystem>

#include "config/text.h"
#include "store/line_reader.h"

namespace tacet::codex {
namespace {

constexpr std::int64_t kRolloutTailBytes = 256 << 10;
constexpr std::size_t kMaxScriptFolders = 16;

std::string pathOfUri(std::string_view uri) {
  if (!uri.starts_with("file://")) return std::string(uri);
  uri.remove_prefix(7);
  std::string path(takeUntil(uri, '%'));
  while (uri.size() >= 2) {
    unsigned byte = 0;
    std::from_chars(uri.data(), uri.data() + 2, byte, 16);
    uri.remove_prefix(2);
    path.append(1, static_cast<char>(byte)).append(takeUntil(uri, '%'));
  }
  return path;
}

/// The `exec` tool runs JavaScript, whose calls have no line until they end. Any of its folders may be meant.
void readScript(std::string_view script, ShellReach& reach) {
  constexpr std::string_view kKey = "workdir";
  for (auto at = script.find(kKey); at != std::string_view::npos; at = script.find(kKey)) {
    script.remove_prefix(at + kKey.size());
    if (script.starts_with('"') || script.starts_with('\'')) script.remove_prefix(1);
    const std::string_view value = script.starts_with(':') ? trimmed(script.substr(1)) : "";
    const bool quoted = !value.empty() && contains("\"'`", value.substr(0, 1));
    const std::string_view folder = quoted ? value.substr(1, value.find(value.front(), 1) - 1) : "$";
    if (contains(folder, "$") || reach.starts.size() >= kMaxScriptFolders) {
      reach.incomplete = true;
    } else {
      reach.starts.emplace_back(folder);
    }
  }
  if (!reach.starts.empty()) reach.starts.emplace_back(".");
}

/// Whether this line says where the call works.
bool readRolloutLine(std::string_view line, CallReport& call) {
  if (!contains(line, call.id) && !contains(line, R"("custom_tool_call")")) return false;
  const auto document = JsonDocument::tryParse(std::string(line));
  const Json entry = document ? (*document)["payload"] : Json();
  if (entry["type"].text() == "custom_tool_call" && entry["name"].text() == "exec") {
    readScript(entry["input"].text(), call.reach);
  } else if (entry["type"].text() == "function_call" && entry["call_id"].text() == call.id) {
    const auto arguments = JsonDocument::tryParse(std::string(entry["arguments"].text()));
    if (arguments && (*arguments)["workdir"].string())
      call.reach.starts.emplace_back((*arguments)["workdir"].text());
  } else if (entry["item"]["id"].text() == call.id && entry["item"]["cwd"].string()) {
    call.reach.starts.push_back(pathOfUri(entry["item"]["cwd"].text()));
  } else {
    return false;
  }
  return true;
}

}  // namespace

void readWorkFolders(const std::string& rollout, CallReport& call) {
  if (std::error_code absent; call.id.empty() || !std::filesystem::is_regular_file(rollout, absent)) return;
  try {
    if (const auto file = File::openToRead(rollout)) {
      LineReader(*file).backwards([&call](std::string_view line) { return !readRolloutLine(line, call); },
                                  kRolloutTailBytes);
    }
  } catch (const Error&) {
    call.reach.incomplete = true;
  }
}

}  // namespace tacet::codex
