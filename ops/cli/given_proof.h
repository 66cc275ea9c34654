#pragma once

// The file and the keys that a person gives to be checked. Each function throws a usage error for a wrong
// one.

#include "ops/cli/command.h"
#include "store/file.h"
#include "store/proof/signing_key.h"

namespace tacet {

/// Only a regular file, since it may be read more than once.
File openGivenProof(const std::string& path);

/// `--key`. A bare public key, as Veritio gives it, has no name.
std::optional<VerifierKey> pinnedKey(const Invocation& call);
/// The same, where a bare key is of no use.
std::optional<VerifierKey> namedKey(const Invocation& call);
/// `--witness`, or else the one in the settings.
std::optional<VerifierKey> witnessKey(const Invocation& call);

}  // namespace tacet
