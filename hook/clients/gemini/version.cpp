#include "hook/clients/gemini/version.h"

#include <unistd.h>

#include <filesystem>

#include "config/text.h"
#include "hook/outcome.h"
#include "store/error.h"
#include "store/file.h"
#include "store/json.h"

namespace tacet::gemini {
namespace {

/// The files in /proc have no size.
std::string startOfFile(const std::string& path) {
  constexpr std::size_t kMostBytes = 32 << 10;
  std::error_code unusable;
  const auto file = std::filesystem::is_regular_file(path, unusable) ? File::openToRead(path) : std::nullopt;
  return file ? file->read(0, kMostBytes) : "";
}

std::string parentProcess(const std::string& process) {
  const std::string status = startOfFile(process + "/status");
  const auto parent = numberAfter(status, "\nPPid:\t", status.find("\nPPid:"));
  return "/proc/" + std::to_string(parent.value_or(0));
}

/// It runs as `node [OPTION...] SCRIPT`, and the script is in a folder of the package.
std::string versionRunBy(const std::string& process) {
  const std::string commandLine = startOfFile(process + "/cmdline");
  std::string_view arguments = commandLine;
  takeUntil(arguments, '\0');
  while (arguments.starts_with('-')) takeUntil(arguments, '\0');
  std::error_code absent;
  const auto script = std::filesystem::canonical(
      std::filesystem::path(process + "/cwd") / takeUntil(arguments, '\0'), absent);
  if (!std::filesystem::is_regular_file(script, absent)) return {};
  const auto package =
      JsonDocument::tryParse(startOfFile(script.parent_path().parent_path() / "package.json"));
  if (!package || package->root()["name"].text() != "@google/gemini-cli") return {};
  return std::string(package->root()["version"].text());
}

}  // namespace

std::string runningVersion() {
  try {
    const std::string parent = "/proc/" + std::to_string(::getppid());
    const std::string version = versionRunBy(parent);
    return version.empty() ? versionRunBy(parentProcess(parent)) : version;
  } catch (const Error&) {
    return {};  // The session is then recorded without a version.
  }
}

}  // namespace tacet::gemini
