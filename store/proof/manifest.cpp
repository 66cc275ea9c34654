#include "store/proof/manifest.h"

#include <functional>
#include <type_traits>
#include <utility>

#include "store/json.h"
#include "store/json_writer.h"

namespace tacet {
namespace {

std::string manifestMessage(const VerifierKey& signer, const Hash& statements) {
  return "tacet.v1.manifest\n" + signer.text() + "\n" + statements.text() + "\n";
}

std::string manifestHead(Count statements, const Signature& signature, const VerifierKey& signer) {
  JsonWriter out;
  out.object([&] {
    out.field("manifest", "tacet.v1").field("signature", signature).field("signer", signer);
    out.field("statements", statements);
  });
  return out.take();
}

struct StatementWriter {
  JsonWriter& out;

  template <class T>
  StatementWriter& operator()(std::string_view name, const std::optional<T>& member) {
    out.fieldIfSet(name, member);
    return *this;
  }
  template <class T>
  StatementWriter& operator()(std::string_view name, const T& member) {
    out.field(name, member);
    return *this;
  }
};

struct StatementReader {
  Json statement;
  bool whole = true;

  template <class T>
  StatementReader& operator()(std::string_view name, std::optional<T>& member) {
    return statement[name].present() ? (*this)(name, member.emplace()) : *this;
  }
  template <class T>
  StatementReader& operator()(std::string_view name, T& member) {
    const Json value = statement[name];
    std::optional<T> read;
    if constexpr (std::is_same_v<T, bool>) {
      read = value.boolean();
    } else if constexpr (std::is_same_v<T, Count>) {
      if (value.integer() >= 0 && value.canonical() == std::to_string(*value.integer()))
        read = value.integer();
    } else {
      read = T::parse(value.text());
    }
    if (read) member = *read;
    whole = whole && read.has_value();
    return *this;
  }
};

template <class T>
void writeStatement(JsonWriter& out, const T& statement) {
  StatementWriter writer{out};
  T::members(statement, writer);
}

template <class T>
bool readStatement(Json json, T& statement) {
  StatementReader reader{json};
  T::members(statement, reader);
  return reader.whole;
}

/// Each kind of statement of which there may be several.
void forEachList(auto& manifest, const auto& visit) {
  visit("part", manifest.parts);
  visit("missing", manifest.missing);
  visit("person", manifest.people);
  visit("session", manifest.sessions);
  visit("gap", manifest.gaps);
  visit("commit", manifest.commits);
  visit("left_out", manifest.leftOut);
  visit("erasure", manifest.erasures);
  visit("hold", manifest.holds);
  visit("finding", manifest.findings);
  visit("outside_review", manifest.outsideReviews);
}

}  // namespace

void Manifest::writeStatements(JsonWriter& out) const {
  const auto list = [&out](std::string_view name, const auto& all) {
    out.key(name).objects(all, [&out](const auto& statement) { writeStatement(out, statement); });
  };
  list("missing", missing);
  if (!scope) return out.key("scope").value(nullptr);
  out.key("scope").object([&] {
    writeStatement(out, *scope);
    list("people", people);
  });
  out.key("checked").object([&] {
    list("sessions", sessions);
    list("gaps", gaps);
    list("commits", commits);
  });
  out.key("stated").object([&] {
    list("parts", parts);
    list("leftOut", leftOut);
    list("erasures", erasures);
    list("holds", holds);
    list("findings", findings);
    list("outsideReviews", outsideReviews);
  });
}

std::vector<std::string> Manifest::signedBy(const SigningKey& key) const {
  std::vector<std::string> lines(1);
  Sha256 statements;
  const auto state = [&](std::string_view kind, const std::function<void(JsonWriter&)>& writeMembers) {
    JsonWriter out;
    out.object([&] { writeMembers(out.field("kind", kind)); });
    statements.add(lines.emplace_back(out.take())).add("\n");
  };
  state("export", [this](JsonWriter& out) { out.field("id", id).field("at", at); });
  if (scope) state("scope", [this](JsonWriter& out) { writeStatement(out, *scope); });
  forEachList(*this, [&state](std::string_view kind, const auto& all) {
    for (const auto& statement : all)
      state(kind, [&statement](JsonWriter& out) { writeStatement(out, statement); });
  });
  lines.front() =
      manifestHead(std::ssize(lines) - 1, key.sign(manifestMessage(signer, statements.finish())), signer);
  return lines;
}

void ManifestReader::add(std::string_view line) {
  if (!(linesLeft_ ? addStatement(line) : addHead(line))) {
    fault_ = Fault::ManifestMismatch;
  } else if (linesLeft_ == 0) {
    const VerifierKey& signer = manifest_.signer;
    if (!named_) fault_ = Fault::ManifestMismatch;
    if (!isSignedBy(signer.key, manifestMessage(signer, statements_.finish()), signature_))
      fault_ = Fault::BadSignature;
  }
}

bool ManifestReader::addHead(std::string_view line) {
  const auto head = JsonDocument::tryParse(std::string(line));
  if (!head) return false;
  const auto signature = Signature::parse((*head)["signature"].text());
  const auto signer = VerifierKey::parse((*head)["signer"].text());
  const Count statements = (*head)["statements"].integer().value_or(0);
  if (!signature || !signer || statements < 1 || manifestHead(statements, *signature, *signer) != line)
    return false;
  signature_ = *signature;
  manifest_.signer = *signer;
  linesLeft_ = statements;
  return true;
}

bool ManifestReader::addStatement(std::string_view line) {
  --*linesLeft_;
  statements_.add(line).add("\n");
  const auto document = JsonDocument::tryParse(std::string(line));
  const Json statement = document ? document->root() : Json();
  const auto kind = statement["kind"].string();
  if (kind == "export") {
    const auto id = Identifier::parse(statement["id"].text());
    const auto at = Timestamp::parse(statement["at"].text());
    if (!id || !at || std::exchange(named_, true)) return false;
    manifest_.id = *id;
    manifest_.at = *at;
  }
  if (kind == "scope") return !manifest_.scope && readStatement(statement, manifest_.scope.emplace());
  bool whole = kind.has_value();
  forEachList(manifest_, [&](std::string_view listed, auto& all) {
    if (kind == listed) whole = readStatement(statement, all.emplace_back());
  });
  return whole;
}

}  // namespace tacet
