#pragma once

// Which of a thread's lines are one response, and what that response used. Each of its blocks has a line of
// its own, and behind a gateway every response may have the same id.

#include <string>
#include <vector>

#include "ops/transcript/event.h"

namespace tacet::claude_code {

/// A response can take several passes, and some of them are another model's work.
struct ResponseUsage {
  struct OtherPass {
    std::size_t index = 0;  ///< In `usage.iterations`.
    std::string_view model;
    UsageCounts counts;
  };

  UsageCounts counts;  ///< Of the passes that wrote the reply.
  Count depth = 0;     ///< Of the deepest pass over this thread's context.
  std::vector<OtherPass> others;
};

/// Throws `MalformedLine`.
ResponseUsage readResponseUsage(Node usage, std::string_view model);

/// Gives each response a name that no other has, and that a copy of it in another session has too.
class ResponseNames {
 public:
  /// Takes over from the one that gave this `memory()`.
  explicit ResponseNames(std::string_view memory = {});

  /// For a line that has a reading of the response that the provider called `id`.
  std::string nameOf(Node line, std::string_view id, Count lineNumber, const UsageCounts& counts);
  /// For a `user` line, which may lie between two responses or among the lines of one.
  void noteUserLine(Node line);
  /// Numbers and hashes, with no space.
  std::string memory() const;

 private:
  enum class Stage : std::uint8_t {
    Streaming,  ///< Its counts may still be corrected.
    Counted,    ///< Another of its lines would show the same context.
    Over,
  };
  struct Response {
    Count id = 0;  ///< This and the next two are hashes, or 0 for what the line lacks.
    Count requestId = 0;
    Count requestRef = 0;
    Count context = 0;
    Count output = 0;
    Count tag = 0;  ///< Added to the id, unless it is 0.
    Stage stage = Stage::Streaming;

    bool goesOnAs(const Response& next) const;
  };

  std::vector<Response> recent_;  ///< Newest first. Older clients mix subagents' lines with the session's.
};

}  // namespace tacet::claude_code
