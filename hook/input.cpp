#include "hook/input.h"

#include <poll.h>
#include <unistd.h>

#include <cerrno>
#include <chrono>

namespace tacet {
namespace {

using Clock = std::chrono::steady_clock;
using std::chrono::milliseconds;

// After what looks like a whole payload, the wait must fit the 1.5 s that a SessionEnd hook is given.
constexpr milliseconds kSilenceAfterPayload{800};
constexpr milliseconds kSilence{2000};
constexpr milliseconds kWholeInput{10'000};
constexpr milliseconds kDraining{500};
constexpr std::size_t kKeptOfTooLarge = 4096;

}  // namespace

Input readInput(int fd) {
  Input input;
  auto deadline = Clock::now() + kWholeInput;
  std::string chunk(4096, '\0');
  while (true) {
    const auto silence =
        input.text.ends_with('\n') || input.text.ends_with('}') ? kSilenceAfterPayload : kSilence;
    const auto wait = std::min(silence, std::chrono::ceil<milliseconds>(deadline - Clock::now()));
    pollfd readable{fd, POLLIN, 0};
    if (wait.count() <= 0 || ::poll(&readable, 1, static_cast<int>(wait.count())) == 0) {
      input.fault = input.fault.value_or(GapReason::InputNotClosed);
      return input;
    }
    const ssize_t got = ::read(fd, chunk.data(), chunk.size());
    if (got < 0 && (errno == EINTR || errno == EAGAIN)) continue;
    if (got <= 0) return input;

    input.bytes += got;
    if (input.fault) continue;
    if (static_cast<std::size_t>(input.bytes) > kMaxInputBytes) {
      input.fault = GapReason::InputTooLarge;
      input.text = input.text.substr(0, kKeptOfTooLarge);
      deadline = Clock::now() + kDraining;
      continue;
    }
    // Untouched pages cost nothing, while growing by doubling would copy a large payload again and again.
    if (input.text.size() > 256 << 10) input.text.reserve(kMaxInputBytes);
    input.text.append(chunk, 0, got);
    if (static_cast<std::size_t>(got) == chunk.size()) chunk.resize(65536);
  }
}

}  // namespace tacet
