#include <algorithm>

#include "store/proof/base64.h"
#include "store/proof/hashed_lines.h"
#include "store/proof/note.h"
#include "tests/proof/proof_sandbox.h"

namespace tacet::test {
namespace {

/// Where a case does not depend on a root, it has the words "don't care" in its place.
std::optional<Hash> hashIn(Json value) {
  const std::string bytes = fromBase64(value.text()).value();
  return bytes.starts_with("don't care") ? sha256(bytes) : fromBytes<Hash>(bytes);
}

bool accepts(const JsonDocument& vector) {
  MerkleProof proof;
  for (const Json item : vector["proof"].items()) {
    if (!hashIn(item)) return false;
    proof.push_back(*hashIn(item));
  }
  // The cases wrap below zero as unsigned numbers.
  const auto number = [&](std::string_view name) { return vector[name].integer().value_or(-1); };
  const bool inclusion = vector["leafHash"].present();
  const auto from = hashIn(vector[inclusion ? "leafHash" : "root1"]);
  const auto to = hashIn(vector[inclusion ? "root" : "root2"]);
  if (!from || !to) return false;
  return inclusion ? provesInclusion(proof, *from, number("leafIdx"), {number("treeSize"), *to})
                   : provesConsistency(proof, {number("size1"), *from}, {number("size2"), *to});
}

TEST(Merkle, GivesTheExpectedVerdictOnEveryPublishedCase) {
  const std::string folder = sharedPath("public/vectors/rfc6962");
  REQUIRE_OR_SKIP(!folder.empty(), "the public test data is absent");
  int cases = 0;
  for (const std::string& path : filesUnder(folder)) {
    if (!path.ends_with(".json")) continue;
    const JsonDocument vector(readText(path));
    EXPECT_EQ(accepts(vector), !vector["wantErr"].boolean().value()) << path;
    ++cases;
  }
  EXPECT_EQ(cases, 196);
}

TEST(Merkle, EveryProofThatItMakesHoldsAndNoneHoldsForAnotherLeaf) {
  MerkleTree tree;
  MerkleFrontier frontier;
  const auto leaf = [](std::int64_t index) { return leafHash(std::to_string(index)); };
  for (std::int64_t index = 0; index < 40; ++index) tree.add(leaf(index));
  for (std::int64_t size = 1; size <= tree.size(); ++size) {
    frontier.add(leaf(size - 1));
    const TreeHead head{size, frontier.root()};
    ASSERT_EQ(tree.root(size), head.root);
    for (std::int64_t index = 0; index < size; ++index) {
      EXPECT_TRUE(provesInclusion(tree.inclusionProof(index, size), leaf(index), index, head));
      EXPECT_FALSE(provesInclusion(tree.inclusionProof(index, size), leaf(index + 1), index, head));
      EXPECT_TRUE(
          provesConsistency(tree.consistencyProof(index + 1, size), {index + 1, tree.root(index + 1)}, head));
      EXPECT_FALSE(
          provesConsistency(tree.consistencyProof(index + 1, size), {index + 1, tree.root(index)}, head));
    }
  }
  EXPECT_THROW(tree.inclusionProof(40, 40), Error);
  EXPECT_THROW(tree.consistencyProof(3, 41), Error);
}

TEST(Note, ReadsTheExampleOfItsSpecification) {
  const auto key =
      VerifierKey::parse("example.com/foo+530d903a+AekyeRrm56hApGFkyQR4ZCbV54Id2LKaANYcrnKv3U2k");
  const std::string text =
      "This is an example message.\n\n— example.com/foo "
      "Uw2QOkn8srV1yJGh2VYRlL1Tnagv1YEq6TfXppzi2ONncAlTgK7Ztg1ERYNZXsYjOBH3mFXmRKuwHjG1Yu72IneyaQM=\n";
  ASSERT_TRUE(key);
  EXPECT_EQ(Note::parse(text)->signedBy(*key), Signed::Yes);
  EXPECT_EQ(Note::parse(text)->text(), text);
  EXPECT_EQ(Note::parse("T" + text)->signedBy(*key), Signed::Wrongly);
  EXPECT_FALSE(VerifierKey::parse(replaced(key->text(), "530d", "530e")));
}

TEST(Note, CarriesCosignaturesAndIgnoresUnknownKeys) {
  const SigningKey signer = SigningKey::generate("log");
  const SigningKey witness = SigningKey::generate("witness", KeyRole::Witness);
  Note note = Checkpoint::sign({7, sha256("root")}, signer).note;
  for (int i = 0; i < 16; ++i) note.add(note.signatureBy(SigningKey::generate("other")));
  EXPECT_EQ(note.signedBy(witness.verifier()), Signed::No);
  note.add(note.signatureBy(witness, {1000}));
  note.add(note.signatureBy(witness, {1'700'000'000'999}));

  const Note read = Checkpoint::parse(note.text())->note;
  EXPECT_EQ(read.signatures.size(), 18);
  EXPECT_EQ(read.signedBy(signer.verifier()), Signed::Yes);
  EXPECT_EQ(read.cosignedAt(*VerifierKey::parse(witness.verifier().text())), Timestamp{1'700'000'000'000});
  const std::string& bytes = read.signatures.back().bytes;
  EXPECT_EQ(bytes.substr(4, 8), std::string("\0\0\0\0\x65\x53\xf1\0", 8));
  EXPECT_TRUE(isSignedBy(witness.verifier().key, "cosignature/v1\ntime 1700000000\n" + read.body,
                         *fromBytes<Signature>(bytes.substr(12))));
}

using HashedLines = Sandbox;

TEST_F(HashedLines, ComeInOrderWithTheirLeavesWhicheverHashingIsAskedFor) {
  Strings written;
  for (std::size_t i = 0; i < 1103; ++i) {
    std::string& line = written.emplace_back(i * 37 % 1103, '\0');
    for (std::size_t at = 0; at < line.size(); ++at) line[at] = static_cast<char>(11 + (at * 7 + i) % 245);
  }
  writeLines(root + "/lines", written);
  const File file = File::openToRead(root + "/lines").value();
  const LineReader lines(file);
  for (const Hashing hashing : {Hashing::Plain, Hashing::Avx2, Hashing::Avx512}) {
    Strings read;
    const auto check = [&read](std::string_view line, const Hash& leaf) {
      read.emplace_back(line);
      EXPECT_EQ(leaf, leafHash(line)) << line.size();
    };
    forEachHashedLine(lines, 0, lines.end(), check, hashing);
    EXPECT_EQ(read, written);
  }
}

TEST(Base64, HasOneSpelling) {
  EXPECT_EQ(fromBase64("QQ=="), "A");
  for (const char* other : {"QR==", "QQ", "QQ=", " QQ==", "QQ==\n", "====", "Q-=="})
    EXPECT_FALSE(fromBase64(other)) << other;
}

}  // namespace
}  // namespace tacet::test
