#pragma once

// Finding a session's transcript, and text in transcripts. All of this is content: see
// `requireContentAccess`.

#include "ops/clients/discovery.h"
#include "ops/transcript/rendering.h"

namespace tacet {

/// The transcripts in a file or folder, or of the session with this id, a unique prefix of it, or `last`.
/// `SESSION/AGENT` is one subagent's thread. Throws if there is none.
Discovery findTranscripts(const Settings& settings, const std::string& name);

/// `SESSION`, or `SESSION/AGENT` for a subagent: what `findTranscripts` takes.
std::string threadName(const Source& source);

struct SearchHit {
  const Source* source = nullptr;
  ViewLine line;  ///< Its text is cut to the part around the match.
};

struct SearchResult {
  std::vector<SearchHit> hits;  ///< The newest session's first. They point into the `Discovery`.
  bool more = false;            ///< The limit cut the search short.
  std::vector<std::string> warnings;
  std::vector<std::string> problems;
};

/// The lines of the full view that hold `text`, in any case of A to Z. Hidden lines are not searched.
/// It separates the threads of the transcripts that it reads.
SearchResult searchTranscripts(Discovery& found, std::string_view text, std::size_t limit);

}  // namespace tacet
