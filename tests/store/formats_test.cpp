#include <openssl/evp.h>
#include <openssl/hmac.h>

#include "store/digests.h"
#include "tests/support/sandbox.h"

namespace tacet::test {
namespace {

TEST(Sha256, AgreesWithEvpAtEveryLengthAroundABlock) {
  std::string bytes;
  for (int length = 0; length < 200; bytes += static_cast<char>(length++ * 37)) {
    Hash expected;
    EVP_Digest(bytes.data(), bytes.size(), expected.bytes.data(), nullptr, EVP_sha256(), nullptr);
    EXPECT_EQ(sha256(bytes), expected);
    HMAC(EVP_sha256(), bytes.data(), length, reinterpret_cast<const unsigned char*>("text"), 4,
         expected.bytes.data(), nullptr);
    EXPECT_EQ(hmacSha256(bytes, {"te", "xt"}), expected);
  }
}

TEST(Sha256, HmacMatchesRfc4231) {
  EXPECT_EQ(hmacSha256(std::string(20, '\x0b'), {"Hi There"}).text(),
            "b0344c61d8db38535ca8afceaf0bf12b881dc200c9833da726e9376c2e32cff7");
  EXPECT_EQ(hmacSha256("Jefe", {"what do ya want for nothing?"}).text(),
            "5bdcc146bf60754e6a042426089575c75a003f089d2739839dec58b964ec3843");
  EXPECT_EQ(
      hmacSha256(std::string(131, '\xaa'), {"Test Using Larger Than Block-Size Key - Hash Key First"}).text(),
      "60e431591ee0b67f0d8a26aacbf5b77f8e0bc6213728c5140546040f0ee37f54");
}

// Stored digests must stay reproducible, so these follow docs/reference/format.md with other tools.
TEST_F(Sandbox, DigestsFollowTheDocumentedConstruction) {
  const std::string mac =
      "mac() { openssl dgst -sha256 -mac HMAC -macopt \"$1\" -r | cut -c1-64; }\n"
      "raw() { printf yes | openssl dgst -sha256 -binary; }\n";
  EXPECT_EQ(LinkKey("secret").digest(Linkable::Path, "yes").value.text(),
            shell(mac + R"({ printf 'tacet.v1.link\0path\0'; raw; } | mac key:secret)"));
  EXPECT_EQ(SessionKey("secret").digest("input", "call", sha256("yes")).value.text(),
            shell(mac + R"(key=$({ printf 'tacet.v1.field\0input\0call\0'; raw; } | mac key:secret)
                           { printf 'tacet.v1.private\0'; raw; } | mac hexkey:$key)"));
}

TEST(Digests, AFieldsKeyOpensNoOtherValue) {
  const SessionKey key("secret");
  const Hash opened = key.fieldKey("prompt", "at", sha256("yes"));
  EXPECT_EQ(digestUnder(opened, sha256("yes")), key.digest("prompt", "at", sha256("yes")));
  EXPECT_NE(digestUnder(opened, sha256("no")), key.digest("prompt", "at", sha256("no")));
  EXPECT_NE(digestUnder(opened, sha256("yes")), key.digest("prompt", "later", sha256("yes")));
  EXPECT_NE(digestUnder(opened, sha256("yes")), key.digest("message", "at", sha256("yes")));
}

TEST(Identifier, IsNeverAPathAnAddressOrASentence) {
  for (const char* good : {"toolu_01A", "claude-opus-5[1m]", "plugin:skill", "0.1.0"}) {
    EXPECT_TRUE(Identifier::parse(good)) << good;
  }
  for (const char* bad :
       {"", "..", "a/b", "dev@example.invalid", "two words", "-rf", "a\"b", "caf\xc3\xa9"}) {
    EXPECT_FALSE(Identifier::parse(bad)) << bad;
  }
  EXPECT_TRUE(Identifier::parse(std::string(128, 'a')));
  EXPECT_FALSE(Identifier::parse(std::string(129, 'a')));
}

TEST(Timestamp, ReadsOnlyRealTimesInItsOwnSpelling) {
  EXPECT_EQ(Timestamp{1'798'217'165'893}.text(), "2026-12-25T16:46:05.893Z");
  EXPECT_EQ(Timestamp::parse("2026-12-25T16:46:05.893Z"), Timestamp{1'798'217'165'893});
  for (const char* bad : {"2026-02-30T00:00:00.000Z", "2026-12-25T24:00:00.000Z", "2026-12-25T16:46:05Z"}) {
    EXPECT_FALSE(Timestamp::parse(bad)) << bad;
  }
}

TEST(Json, CanonicalFormMatchesTheRfc8785Vectors) {
  const std::string folder = sharedPath("public/vectors/rfc8785");
  REQUIRE_OR_SKIP(!folder.empty(), "the public test data is absent");
  const Strings inputs = filesUnder(folder + "/input");
  ASSERT_EQ(inputs.size(), 6U);
  for (const std::string& input : inputs) {
    const std::string expected = readText(folder + "/output/" + std::string(lastPartOf(input)));
    const JsonDocument document(readText(input));
    EXPECT_EQ(document.root().canonical(), expected);
    EXPECT_EQ(document.root().contentHash(), sha256(expected));
  }
}

TEST(Json, NumbersAreWrittenAsJavaScriptDoes) {
  EXPECT_EQ(JsonDocument("[-0.0,1e21,1e20,1e-7,0.000001,-1.5,100,1.0]").root().canonical(),
            "[0,1e+21,100000000000000000000,1e-7,0.000001,-1.5,100,1]");
}

TEST(Json, OnlyALoneSurrogateIsReplaced) {
  const JsonDocument document(R"(["x\ud83d","\ud83d\ude00","\\ud83d","\ude00\ud83d\ud83d\ude00"])");
  EXPECT_EQ(document.root().canonical(),
            "[\"x\uFFFD\",\"\U0001F600\",\"\\\\ud83d\",\"\uFFFD\uFFFD\U0001F600\"]");
}

TEST(Json, OnlyAWholeValidTextIsRead) {
  using namespace std::string_literals;
  const Strings invalid{
      "",     "{",      "[1,]",    "[1.]",   "-",    "01",      "NaN",    "1e400",        "9e308",
      "{} x", "{}\0x"s, "\"\0\""s, "\"\n\"", "\"\\", "\"\\u12", "\"\xf0", "\"\xc0\x80\"", "\"\xed\xa0\x80\""};
  for (const std::string& text : invalid) EXPECT_FALSE(JsonDocument::tryParse(text)) << text;
  EXPECT_EQ(JsonDocument("\uFEFF"
                         R"( {"a":[1],"a":{"\u0000":[-0.50,[]]}} )")
                .root()
                .canonical(),
            R"({"a":{"\u0000":[-0.5,[]]}})");
}

TEST(Json, ALongStringIsHashedAsItsCanonicalForm) {
  std::string text;
  while (text.size() < 200'000) text += "caf\u00e9 \"quoted\"\n";
  const JsonDocument document(R"({"b":[1,)" + jsonString(text) + R"(,2],"a":)" + jsonString(text) + "}");
  EXPECT_EQ(document["a"].text(), text);
  EXPECT_EQ(document.root().contentHash(), sha256(document.root().canonical()));
}

/// Gives every member a value, so that a list of members that is out of order shows.
struct Filler {
  Filler& operator()(std::string_view /*name*/, auto& value) {
    fill(value);
    return *this;
  }
  static void fill(Identifier& value) { value = Identifier::of("name"); }
  static void fill(CommitId& value) { value = *CommitId::parse(std::string(40, 'a')); }
  template <class T>
  void fill(std::optional<T>& value) {
    fill(value.emplace());
  }
  template <class T>
  void fill(std::vector<T>& items) {
    items.resize(2);
    for (T& item : items) fill(item);
  }
  template <class T>
  void fill(T& value) {
    if constexpr (requires { T::members(value, *this); }) {
      T::members(value, *this);
    } else if constexpr (requires { T::parse(""); }) {
      value = T::parse("name").value_or(T{});
    }
  }
};

template <std::size_t Index = 1>
void expectEveryBodyRoundTrips() {
  if constexpr (Index < std::variant_size_v<AnyBody>) {
    Record record{.log = Identifier::of("log"), .seq = 1, .tenant = Identifier::of("local")};
    Filler().fill(record.body.emplace<Index>());
    const std::string line = encodeRecord(record);
    EXPECT_EQ(JsonDocument(line).root().canonical(), line);
    EXPECT_EQ(actionOf(record.body).find_first_not_of("abcdefghijklmnopqrstuvwxyz."), std::string::npos);
    const auto decoded = decodeRecord(line);
    ASSERT_TRUE(decoded) << line;
    ASSERT_EQ(decoded->body.index(), Index) << line;
    EXPECT_EQ(encodeRecord(*decoded), line);
    expectEveryBodyRoundTrips<Index + 1>();
  }
}

TEST(Record, EveryKindIsCanonicalAndReadsBack) {
  expectEveryBodyRoundTrips();
}

std::string gapLineWith(const std::string& from, const std::string& to) {
  std::string line = R"({"action":"evidence.gap.recorded","at":"2026-12-25T16:46:05.893Z",)"
                     R"("data":{"bytes":7,"reason":"torn_tail"},"log":"l","prev":null,"seq":1,)"
                     R"("session":null,"tenant":"local","v":1})";
  return line.replace(line.find(from), from.size(), to);
}

TEST(Record, ALaterVersionsRecordIsUnrecognisedButNotDamaged) {
  EXPECT_TRUE(decodeRecord(gapLineWith("7", "8")).value().as<Gap>());
  for (const auto& [from, to] : Variables{{"gap", "other"},
                                          {"torn_tail", "new_reason"},
                                          {"7,", R"(7,"log":"x",)"},
                                          {R"("v":1)", R"("v":2)"}}) {
    EXPECT_TRUE(decodeRecord(gapLineWith(from, to)).value().as<Unrecognised>()) << to;
  }
}

TEST(Record, AnyOtherSpellingIsDamage) {
  for (const auto& [from, to] :
       Variables{{"7", "07"}, {":7", ": 7"}, {"7,", "7"}, {R"("seq":1)", R"("seq":0)"}, {"1}", "1}\r"}}) {
    EXPECT_FALSE(decodeRecord(gapLineWith(from, to))) << to;
  }
  const std::string line = gapLineWith("7", "7");
  for (std::size_t size = 0; size < line.size(); ++size)
    EXPECT_FALSE(decodeRecord(line.substr(0, size))) << size;
}

}  // namespace
}  // namespace tacet::test
