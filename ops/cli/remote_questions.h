#pragma once

// `--server`, on both sides. A question that needs the reader's clone or files runs on the reader, over
// lookups. Any other runs whole on the server, and the reader prints what it would have printed there.

#include "ops/cli/command.h"
#include "ops/query/remote/lookups.h"

namespace tacet {

/// Gives it `--server`, if it is a question.
void allowServer(Command& command);

/// All that `tacet serve` answers to a read key.
Lookups allLookups();

/// For an answer that can say "nobody": warns if the read key sees only some people.
void noteNarrowScope();
/// Prints `whyAboutNobody`. Every command that takes `--server` does so before it runs.
void noteIfAboutNobody(const Invocation& call);

// Each is in the file of its command.
void lookUpReport(LookupCall& call);
void lookUpGraphql(LookupCall& call);
/// By their digests, the folders of the projects that this machine knows.
std::map<std::string, std::string> projectNames(const Invocation& call);

}  // namespace tacet
