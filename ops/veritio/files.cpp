#include "ops/veritio/files.h"

#include <algorithm>
#include <fstream>

#include "config/text.h"
#include "ops/text/wording.h"
#include "ops/transcript/folders.h"
#include "ops/transcript/lines.h"
#include "store/json_writer.h"

namespace tacet {
namespace {

/// Whether the file's first line is an envelope around an `event`, or around an `edge`.
bool holdsEnvelopes(const std::string& path, std::string_view member) {
  bool holds = false;
  if (!isRegularFile(path)) return false;
  probeLines(path, [&](Node line) {
    holds = line[member].isObject() && line["canonicalization"].given();
    return false;
  });
  return holds;
}

/// Veritio's own word for what is wrong with an envelope, or "".
std::string_view faultOf(Json envelope, Count sequence, std::string_view previousHash) {
  if (envelope["hashAlgorithm"].text() != "sha256") return "unsupported_hash_algorithm";
  if (envelope["canonicalization"].text() != "veritio-json-v1") return "unsupported_canonicalization";
  if (envelope["sequence"].integer() != sequence) return "sequence_mismatch";
  if (envelope["previousHash"].text() != previousHash) return "previous_hash_mismatch";
  JsonWriter hashed;
  hashed.object([&] {
    for (const auto& [name, value] : envelope.members()) {
      if (name != "hash") hashed.key(name).raw(value.canonical());
    }
  });
  return sha256(hashed.text()).text() == envelope["hash"].text() ? "" : "hash_mismatch";
}

void readChain(const std::string& path, std::vector<std::string>& warnings,
               const std::function<void(Json)>& visit) {
  std::ifstream file(path, std::ios::binary);
  if (!file) throwSystemError("read", path);
  std::string previousHash;
  Count sequence = 0;
  Count number = 0;
  for (std::string line; std::getline(file, line);) {
    ++number;
    if (trimmed(withoutBom(line)).empty()) continue;
    const auto envelope = JsonDocument::tryParse(line);
    if (!envelope && file.eof()) {
      warnings.push_back(path + ": line " + std::to_string(number) + " was cut short, and is left out");
      break;
    }
    const auto fault = envelope ? faultOf(envelope->root(), ++sequence, previousHash) : "not JSON";
    if (!fault.empty()) {
      throw Error(path + ": the chain is broken at line " + std::to_string(number) + " (" +
                      std::string(fault) +
                      "), so nothing was imported; import a copy that ends before that line, and then the "
                      "transcripts",
                  Error::Failure::Damage);
    }
    previousHash = (*envelope)["hash"].text();
    visit(envelope->root());
  }
  if (file.bad()) throwSystemError("read", path);
}

}  // namespace

bool isVeritioStore(const std::string& path) {
  if (isFolder(path))
    return holdsEnvelopes(path + "/events.jsonl", "event") || holdsEnvelopes(path + "/edges.jsonl", "edge");
  return holdsEnvelopes(path, "event") || holdsEnvelopes(path, "edge");
}

VeritioBatch readVeritioStore(const std::string& path, std::vector<std::string>& warnings) {
  const std::string folder = isFolder(path) ? path : parentOf(path);
  const std::string events = holdsEnvelopes(path, "event") ? path : folder + "/events.jsonl";
  const std::string edges = holdsEnvelopes(path, "edge") ? path : folder + "/edges.jsonl";
  VeritioBatch batch;
  readChain(events, warnings, [&batch](Json envelope) { batch.addEvent(envelope["event"]); });
  if (batch.events.empty()) throw Error(events + " has no line with an event of Veritio's hook");
  if (pathExists(edges))
    readChain(edges, warnings, [&batch](Json envelope) { batch.addEdge(envelope["edge"]); });
  const Count unnamed = std::ranges::count_if(
      batch.events, [&batch](const auto& session) { return !batch.humans.contains(session.first); });
  if (unnamed > 0) {
    warnings.push_back(edges + (pathExists(edges) ? " names no person" : " is missing") + ", so " +
                       counted(unnamed, "session is", "sessions are") +
                       " put down to the person in actor_id");
  }
  if (batch.unsupported > 0) {
    warnings.push_back(events + ": left out " + std::to_string(batch.unsupported) +
                       " of its events, which Veritio's hook did not write");
  }
  return batch;
}

}  // namespace tacet
