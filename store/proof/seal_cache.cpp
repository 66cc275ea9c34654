#include "store/proof/seal_cache.h"

#include "config/text.h"

namespace tacet {
namespace {

std::size_t bucketOf(const Identifier& log) {
  return sha256(log.text()).bytes.front();
}

// The readers below see only what has passed its tag or hash, and so what the writers wrote.

std::string_view word(std::string_view& rest) {
  return takeUntil(rest, ' ');
}

std::string lineFor(const Identifier& id, const LogState& log) {
  return id.text() + " " + log.session.text() + " " + std::to_string(log.sealed.length) + " " +
         log.sealed.head.text() + " " + std::string(nameOf(log.erasure)) + (log.listed ? " listed" : " -") +
         (log.refused ? " refused\n" : " -\n");
}

void readLine(std::string_view line, LedgerRules& rules) {
  LogState& log = rules.logs[Identifier::of(word(line))];
  log.session = Identifier::of(word(line));
  log.sealed.length = parseInteger(word(line)).value();
  log.sealed.head = Hash::parse(word(line)).value();
  log.erasure = enumNamed<Erasure>(word(line)).value();
  log.listed = word(line) == "listed";
  log.refused = word(line) == "refused";
}

std::string tagFor(std::string_view state, const Checkpoint& checkpoint, const SigningKey& key) {
  return key.tag("seals 1\n" + checkpoint.note.body + std::string(state)).text();
}

}  // namespace

std::optional<LedgerPosition> SealCache::load(const Checkpoint& checkpoint, const SigningKey& key) {
  const std::string text = readFile(folder_ + "/state").value_or("");
  std::string_view state = text;
  const std::string_view tag = takeUntil(state, '\n');
  if (tag != tagFor(state, checkpoint, key)) return std::nullopt;

  LedgerPosition position{.rules = {.signers = Signers(key.verifier())}};
  std::string_view line = takeUntil(state, '\n');
  position.offset = parseInteger(word(line)).value();
  position.head = Hash::parse(word(line)).value();
  std::vector<Hash> peaks;
  while (!line.empty()) peaks.push_back(Hash::parse(word(line)).value());
  position.tree = MerkleFrontier::restore(checkpoint.tree.size, std::move(peaks)).value();
  if (position.tree.root() != checkpoint.tree.root) return std::nullopt;

  line = takeUntil(state, '\n');
  for (auto& hash : hashes_) hash = Hash::parse(word(line));
  fetched_.reset();
  for (const std::string_view erasing : split(state, '\n')) {
    if (!fetch(Identifier::of(erasing), position.rules)) return std::nullopt;
  }
  return position;
}

bool SealCache::fetch(const Identifier& log, LedgerRules& rules) {
  const std::size_t bucket = bucketOf(log);
  if (!fetched_[bucket] && hashes_[bucket]) {
    const std::string text = readFile(bucketPath(bucket)).value_or("");
    if (sha256(text) != hashes_[bucket]) return false;
    for (const std::string_view line : split(text, '\n')) readLine(line, rules);
  }
  fetched_.set(bucket);
  return true;
}

void SealCache::save(const LedgerPosition& position, const Checkpoint& checkpoint, const SigningKey& key) {
  std::map<std::size_t, std::string> buckets;
  std::string erasing;
  for (const auto& [id, log] : position.rules.logs) {
    buckets[bucketOf(id)] += lineFor(id, log);
    if (log.erasure == Erasure::Begun) erasing += id.text() + "\n";
  }
  for (const auto& [bucket, text] : buckets) {
    const Hash hash = sha256(text);
    if (hashes_[bucket] != hash) replaceFile(bucketPath(bucket), text, Durability::Unsynced);
    hashes_[bucket] = hash;
  }

  std::string state = std::to_string(position.offset) + " " + position.head.text();
  for (const Hash& peak : position.tree.peaks()) state += " " + peak.text();
  state += "\n";
  for (const auto& hash : hashes_) state += hash ? hash->text() + " " : "- ";
  state += "\n" + erasing;
  replaceFile(folder_ + "/state", tagFor(state, checkpoint, key) + "\n" + state, Durability::Unsynced);
}

}  // namespace tacet
