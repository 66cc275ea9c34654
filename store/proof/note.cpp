#include "store/proof/note.h"

#include <algorithm>

#include "config/text.h"
#include "store/proof/base64.h"

namespace tacet {
namespace {

constexpr std::string_view kSignatureStart = "\u2014 ";
constexpr std::size_t kIdBytes = 4;
constexpr std::size_t kTimeBytes = 8;

bool hasControls(std::string_view line) {
  return std::ranges::any_of(line, [](unsigned char c) { return c < 0x20; });
}

bool isFrom(const NoteSignature& signature, std::string_view name, std::string_view id) {
  return signature.name == name && signature.bytes.starts_with(id);
}

std::uint64_t secondsOf(const NoteSignature& cosignature) {
  std::uint64_t seconds = 0;
  for (const unsigned char byte : cosignature.bytes.substr(kIdBytes, kTimeBytes))
    seconds = seconds << 8 | byte;
  return seconds;
}

/// What a key of this role signs. For a witness, `line` holds the time already.
std::string messageFor(KeyRole role, const NoteSignature& line, const std::string& body) {
  if (role == KeyRole::Signer) return body;
  return "cosignature/v1\ntime " + std::to_string(secondsOf(line)) + "\n" + body;
}

bool isGood(const NoteSignature& line, const VerifierKey& key, const std::string& body) {
  const std::size_t start = kIdBytes + (key.role == KeyRole::Witness ? kTimeBytes : 0);
  const auto signature = fromBytes<Signature>(line.bytes.substr(std::min(start, line.bytes.size())));
  return signature && isSignedBy(key.key, messageFor(key.role, line, body), *signature);
}

}  // namespace

std::optional<NoteSignature> NoteSignature::parse(std::string_view line) {
  if (!line.starts_with(kSignatureStart)) return std::nullopt;
  line.remove_prefix(kSignatureStart.size());
  const std::string_view name = takeUntil(line, ' ');
  const std::string bytes = fromBase64(line).value_or("");
  if (name.empty() || contains(name, "+") || hasControls(name) || bytes.size() <= kIdBytes)
    return std::nullopt;
  return NoteSignature{std::string(name), bytes};
}

std::string NoteSignature::text() const {
  return std::string(kSignatureStart) + name + " " + toBase64(bytes);
}

std::optional<Note> Note::parse(std::string_view text) {
  if (text.size() > kMaxNoteBytes) return std::nullopt;
  Note note;
  bool inBody = true;
  for (const std::string_view saved : split(trimmed(withoutBom(text)), '\n')) {
    const std::string_view line = trimmed(saved);
    if (line.empty()) {
      inBody = false;
    } else if (inBody && !hasControls(line)) {
      note.body.append(line).push_back('\n');
    } else if (auto signature = NoteSignature::parse(line)) {
      note.signatures.push_back(std::move(*signature));
    } else {
      return std::nullopt;
    }
  }
  // Once written, a body that starts with a second BOM would be read as another body.
  if (withoutBom(note.body) != note.body) return std::nullopt;
  return note;
}

std::string Note::text() const {
  std::string text = body + "\n";
  for (const NoteSignature& signature : signatures) text += signature.text() + "\n";
  return text;
}

NoteSignature Note::signatureBy(const SigningKey& key, Timestamp at) const {
  const VerifierKey& verifier = key.verifier();
  NoteSignature line{verifier.name, verifier.id()};
  if (verifier.role == KeyRole::Witness) {
    for (int shift = 56; shift >= 0; shift -= 8) line.bytes += static_cast<char>((at.ms / 1000) >> shift);
  }
  line.bytes += key.sign(messageFor(verifier.role, line, body)).view();
  return line;
}

void Note::add(const NoteSignature& signature) {
  std::erase_if(signatures, [&signature](const NoteSignature& other) {
    return isFrom(other, signature.name, signature.bytes.substr(0, kIdBytes));
  });
  signatures.push_back(signature);
}

Signed Note::signedBy(const VerifierKey& key) const {
  Signed found = Signed::No;
  for (const NoteSignature& line : signatures) {
    if (!isFrom(line, key.name, key.id())) continue;
    if (!isGood(line, key, body)) return Signed::Wrongly;
    found = Signed::Yes;
  }
  return found;
}

std::optional<Timestamp> Note::cosignedAt(const VerifierKey& witness) const {
  if (witness.role != KeyRole::Witness || signedBy(witness) != Signed::Yes) return std::nullopt;
  const auto line = std::ranges::find_if(signatures, [&witness](const NoteSignature& other) {
    return isFrom(other, witness.name, witness.id());
  });
  return Timestamp{static_cast<std::int64_t>(secondsOf(*line) * 1000)};
}

Checkpoint Checkpoint::sign(const TreeHead& tree, const SigningKey& key) {
  const std::string& origin = key.verifier().name;
  Note note{origin + "\n" + std::to_string(tree.size) + "\n" + toBase64(tree.root.view()) + "\n"};
  note.add(note.signatureBy(key));
  return {origin, tree, note};
}

std::optional<Checkpoint> Checkpoint::parse(std::string_view text) {
  const auto note = Note::parse(text);
  if (!note) return std::nullopt;
  const auto lines = split(note->body, '\n');
  if (lines.size() < 3) return std::nullopt;
  const std::int64_t size = parseInteger(lines[1]).value_or(-1);
  const auto root = fromBase64As<Hash>(lines[2]);
  if (size < 0 || std::to_string(size) != lines[1] || !root) return std::nullopt;
  return Checkpoint{std::string(lines[0]), {size, *root}, *note};
}

std::string originOf(const Identifier& ledger) {
  return "tacet/" + ledger.text();
}

}  // namespace tacet
