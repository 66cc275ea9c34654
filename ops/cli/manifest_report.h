#pragma once

// How `verify` tells of a bundle's manifest.

#include "store/json_writer.h"
#include "store/proof/bundle_check.h"

namespace tacet {

/// `the sessions of one person that were active from ... until ...`. The manifest must have a scope.
std::string describeScope(const Manifest& manifest);
void printManifest(const BundleVerdict& verdict);
/// An object, or null if there is no manifest.
void writeManifest(JsonWriter& out, const BundleVerdict& verdict);

}  // namespace tacet
