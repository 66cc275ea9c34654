#include "ops/text/diagnostics.h"

#include <unistd.h>

#include <cstdio>

#include "ops/text/wording.h"

namespace tacet {
namespace {

thread_local std::function<void(std::string_view)> takeError;

}  // namespace

ProgressLine::~ProgressLine() {
  if (shown_.time_since_epoch().count() != 0) std::fputs("\r\033[K", stderr);
}

void ProgressLine::show(std::string_view text) {
  const auto now = std::chrono::steady_clock::now();
  if (now - shown_ < std::chrono::milliseconds(100) || ::isatty(STDERR_FILENO) == 0) return;
  shown_ = now;
  std::fprintf(stderr, "\r%.*s\033[K", static_cast<int>(text.size()), text.data());
}

void divertErrors(std::function<void(std::string_view)> take) {
  takeError = std::move(take);
}

void printError(std::string_view message) {
  if (takeError) return takeError(message);
  std::fflush(stdout);
  std::fprintf(stderr, "tacet: %s\n", printable(std::string(message)).c_str());
}

}  // namespace tacet
