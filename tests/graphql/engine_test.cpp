#include <gmock/gmock.h>

#include "ops/graphql/engine/execution.h"
#include "ops/graphql/engine/strings.h"
#include "ops/graphql/schema_text.h"

namespace tacet::graphql {
namespace {

using ::testing::HasSubstr;

Data describeNode() {
  const auto echo = [](const Data& arguments) { return arguments["text"]; };
  return object({{"self", lazy(describeNode)},
                 {"many", lazy([] { return Data(Data::List(100, describeNode())); })},
                 {"echo", withArguments(echo)},
                 {"big", std::int64_t{1} << 40},
                 {"long", std::int64_t{1} << 40},
                 {"needed", lazy([]() -> Data { throw Error("it broke"); })}});
}

std::string run(const std::string& query, const std::string& variables = "null") {
  static const Schema kSchema(
      "scalar Long type Query { self: Query many: [Query!] echo(text: String): String big: Int long: Long "
      "needed: Int! }");
  Budget budget;
  return execute(kSchema, {query, JsonDocument(variables).root()}, describeNode(), budget).json();
}

std::string repeated(std::string_view text, std::size_t times) {
  std::string all;
  while (times-- > 0) all += text;
  return all;
}

TEST(Engine, FieldsComeInTheOrderAskedWithFragmentsAndDirectivesApplied) {
  EXPECT_EQ(run(R"(query($no: Boolean!, $t: String = "x") { b: echo(text: $t) ...F self { long }
                     c: echo @include(if: $no) } fragment F on Query { self { a: __typename } })",
                R"({"no":false})"),
            R"({"data":{"b":"x","self":{"a":"Query","long":1099511627776}}})");
}

TEST(Engine, FailedFieldNullsItsNearestNullableParentAndIsLocated) {
  EXPECT_EQ(run("{ echo(text: \"😀\")\r\n self { x: echo(text: \"😀\") many { needed } } }"),
            R"({"errors":[{"message":"it broke","locations":[{"line":2,"column":36}],)"
            R"("path":["self","many",0,"needed"]}],"data":{"echo":"😀","self":{"x":"😀","many":null}}})");
}

TEST(Engine, IntPast32BitsIsAnErrorRatherThanAWrongNumber) {
  EXPECT_THAT(run("{ big }"), HasSubstr("too large for an Int"));
}

TEST(Engine, StringsAreDecoded) {
  EXPECT_EQ(run(R"({ echo(text: "a\\\u00e9\uD83D\uDE00\u{41}\t\\") })"), R"({"data":{"echo":"a\\é😀A\t\\"}})");
  EXPECT_EQ(run("{ echo(text: \"\"\"\r\n    a\r\n\r\n     \\\"\"\"b\r\n  \"\"\") }"),
            R"({"data":{"echo":"a\n\n \"\"\"b"}})");
}

TEST(Engine, WhatATerminalWouldObeyIsEscaped) {
  EXPECT_EQ(jsonText("\x1b[2J\xc2\x9b\xe2\x80\xae\xff"), R"("\u001b[2J\u009b\u202e\ufffd")");
}

TEST(Engine, MutationsAreRefused) {
  EXPECT_THAT(run("mutation { echo }"), HasSubstr("only queries are supported"));
}

TEST(Engine, EachLimitIsNamedWhenItIsPassed) {
  const auto nested = [](std::string_view field, std::size_t depth) {
    return "{" + repeated(std::string(field) + "{", depth - 1) + "long" + repeated("}", depth);
  };
  EXPECT_THAT(run(nested("self", kMaxDepth)), ::testing::StartsWith(R"({"data":)"));
  EXPECT_THAT(run(nested("self", kMaxDepth + 1)), HasSubstr("more than 20 levels of fields"));
  EXPECT_THAT(run("{ echo(text: " + repeated("[", 50'000)), HasSubstr("nested deeper than 64"));
  EXPECT_THAT(run("{ long }" + std::string(kMaxQueryBytes, ' ')), HasSubstr("more than 100000 bytes"));
  EXPECT_THAT(
      run("query($t: String) { echo(text: $t) }", R"({"t":")" + std::string(kMaxQueryBytes, 'x') + "\"}"),
      HasSubstr("the variables have more than"));
  EXPECT_THAT(run("{ many { many { many {" + repeated(" long", 1000) + "} } } }"),
              HasSubstr("costs more than"));
  EXPECT_THAT(run("{ many { many { echo(text: \"" + std::string(10'000, 'x') + "\") } } }"),
              HasSubstr("64 MiB"));
  EXPECT_THAT(run("{ many { many { big } } }"), HasSubstr("further errors are left out"));

  std::string doubling = "{ ...F0 } fragment F40 on Query { long }";
  for (int level = 0; level < 40; ++level) {
    doubling += " fragment F" + std::to_string(level) + " on Query {" +
                repeated(" ...F" + std::to_string(level + 1), 2) + "}";
  }
  EXPECT_THAT(run(doubling), HasSubstr("more than 10000 selections"));
}

TEST(Engine, QueryCutOrChangedAtAnyByteGetsAResponse) {
  const std::string query =
      R"(query Q($f: HooksFilter = {eventType: Stop}, $b: Boolean! = true) { a: hooks(filter: $f, limit: 1) {)"
      R"( ...H @skip(if: $b) } __type(name: "H\u006fok") { fields { name } } session(id: """x""") { id } })"
      R"( fragment H on Hook { parsedInput { ... on BashInput { command } } })";
  const auto respond = [](const std::string& text) {
    Budget budget;
    return JsonDocument(execute(evidenceSchema(), {text}, object({{"hooks", Data::List()}}), budget).json());
  };
  ASSERT_FALSE(respond(query)["errors"].present());
  for (std::size_t at = 0; at < query.size(); ++at) {
    EXPECT_TRUE(respond(query.substr(0, at))["errors"].present()) << at;
    for (const char byte : std::string("\"\\{[$.!0\xff")) {
      const JsonDocument response = respond(std::string(query).replace(at, 1, 1, byte));
      EXPECT_TRUE(response["data"].present() || response["errors"].at(0)["locations"].isArray())
          << at << byte;
    }
  }
}

}  // namespace
}  // namespace tacet::graphql
