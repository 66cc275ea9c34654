#pragma once

// A bundle laid out as a store, so that the questions that read a store can read it.

#include "ops/custody/export/scratch_folder.h"
#include "store/proof/bundle_check.h"

namespace tacet {

class UnpackedBundle {
 public:
  /// Reads the file once, so what is laid out is what was verified. Nothing is, unless the verdict is good.
  UnpackedBundle(const File& file, const Trust& trust);

  const BundleVerdict& verdict() const { return verdict_; }
  /// Null if there is none, or if a key was given and does not vouch for it. It says whose each machine is,
  /// and which findings were reviewed.
  const Manifest* manifest() const;
  std::string store() const { return folder_.path() + "/store"; }

 private:
  ScratchFolder folder_;
  BundleVerdict verdict_;
};

}  // namespace tacet
