#include "ops/cli/given_proof.h"

#include <filesystem>

#include "config/joining.h"
#include "config/text.h"
#include "ops/cli/given_files.h"
#include "ops/custody/cosigning.h"
#include "ops/team/witness_protocol.h"
#include "ops/text/errors.h"
#include "store/proof/base64.h"
#include "store/proof/note.h"

namespace tacet {
namespace {

std::optional<VerifierKey> keyIn(std::string_view saved) {
  const std::string_view text = trimmed(withoutBom(saved));
  if (text.starts_with("PRIVATE+KEY+"))
    throw usageError("--key is a private key; give the one that `tacet key show` prints");
  if (auto key = VerifierKey::parse(text)) {
    if (key->role == KeyRole::Witness) throw usageError("--key is a witness's key; give it with --witness");
    return key;
  }
  auto bare = PublicKey::parse(lowercased(text));
  if (!bare) bare = fromBase64As<PublicKey>(text);
  return bare ? std::optional(VerifierKey{.key = *bare}) : std::nullopt;
}

}  // namespace

File openGivenProof(const std::string& path) {
  auto file = std::filesystem::is_regular_file(path) ? File::openToRead(path) : std::nullopt;
  if (file) return std::move(*file);
  if (std::filesystem::is_directory(path)) throw usageError(path + " is a folder, and not a bundle");
  if (path == "-" || pathExists(path))
    throw usageError("cannot check a pipe or a device; save it to a file first");
  throw usageError("there is no file at " + path);
}

std::optional<VerifierKey> pinnedKey(const Invocation& call) {
  const auto given = call.value("--key");
  if (!given) return std::nullopt;
  auto key = keyIn(*given);
  if (!key && isReadable(*given)) key = keyIn(readGivenFile(*given, kMaxNoteBytes));
  if (!key)
    throw usageError(
        "--key must be the line that `tacet key show` prints, or a UTF-8 file that holds only that");
  return key;
}

std::optional<VerifierKey> namedKey(const Invocation& call) {
  auto key = pinnedKey(call);
  if (key && key->name.empty())
    throw usageError("a bare key checks only a vevb-1 bundle; give the line that `tacet key show` prints");
  return key;
}

std::optional<VerifierKey> witnessKey(const Invocation& call) {
  const auto given = call.value("--witness");
  if (!given) return configuredWitness(call.settingsWithProblems());
  auto key = VerifierKey::parse(trimmed(*given));
  if (!key && isReadable(*given))
    key = VerifierKey::parse(trimmed(withoutBom(readGivenFile(*given, kMaxNoteBytes))));
  if (key && key->role == KeyRole::Signer)
    throw usageError("--witness is a signer's key; give it with --key");
  if (key) return key;
  throw usageError(
      "--witness must be the line that `tacet serve vkey` prints, or a UTF-8 file that holds only that");
}

}  // namespace tacet
