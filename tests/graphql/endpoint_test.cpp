// `POST /graphql`, on a running `tacet ui`.

#include <httplib.h>

#include <filesystem>

#include "tests/ui/ui_sandbox.h"

namespace tacet::test {
namespace {

constexpr const char* kPrompts = R"({"query":"{ sessions { prompts } }"})";

class Endpoint : public UiSandbox {
 protected:
  httplib::Response post(const std::string& body) const {
    httplib::Client client(origin);
    client.set_read_timeout(120);
    client.set_bearer_token_auth(token);
    const httplib::Result result = client.Post("/graphql", body, "application/json");
    if (!result) throw Error(httplib::to_string(result.error()));
    return *result;
  }
};

TEST_F(Endpoint, AnswersAsTheCommandDoesAndSeesNewSessions) {
  startUi();
  const std::string query =
      "query A { __typename } query B($n: Int) { hooks(limit: $n) { eventType session { id } } }";
  const std::string body =
      R"({"query":)" + jsonString(query) + R"(,"variables":{"n":1},"operationName":"B"})";
  EXPECT_THAT(post(body).body,
              ::testing::StartsWith(R"({"data":{"hooks":[]},"extensions":{"warnings":["there is no store)"));

  recordSession();
  const httplib::Response reply = post(body);
  EXPECT_EQ(reply.status, 200);
  EXPECT_THAT(reply.get_header_value("Content-Type"), HasSubstr("application/json"));
  EXPECT_EQ(reply.body,
            R"({"data":{"hooks":[{"eventType":"SessionEnd","session":{"id":")" + session + R"("}}]}})");
  EXPECT_EQ(reply.body + "\n", tacet({"query", query, "--variables", R"({"n":1})", "--operation", "B"}).out);
}

TEST_F(Endpoint, GivesContentOnlyIfStartedWithTheOption) {
  replay("claude-full");
  std::filesystem::copy(sourcePath("tests/fixtures/transcripts/claude-full"), home + "/.claude",
                        std::filesystem::copy_options::recursive);
  startUi();
  EXPECT_THAT(post(kPrompts).body, AllOf(HasSubstr(R"("prompts":null)"), Not(HasSubstr("CANARY"))));

  startUi({"--content"});
  const httplib::Response reply = post(kPrompts);
  EXPECT_THAT(reply.body, HasSubstr("Please do the work CANARY_PROMPT_7f3a"));
  EXPECT_EQ(reply.get_header_value("Cache-Control"), "no-store");
  EXPECT_TRUE(storeLacks("CANARY"));

  writeText(home + "/.config/tacet/config.toml", "content_access = false\n");
  EXPECT_THAT([this] { startUi({"--content"}); },
              ::testing::ThrowsMessage<Error>(HasSubstr("content_access")));
}

TEST_F(Endpoint, RefusesABodyThatIsNoRequestAndGoesOnServing) {
  startUi();
  EXPECT_EQ(post(std::string(1'000'001, ' ')).status, 413);
  for (const char* body :
       {"", "{ sessions { id } }", "[]", R"({"query":1})", R"({"query":"{a}","operationName":1})"}) {
    const httplib::Response reply = post(body);
    EXPECT_EQ(reply.status, 400) << body;
    EXPECT_THAT(reply.body, HasSubstr(R"({"errors":[{"message":)"));
  }
  const httplib::Response invalid = post(R"({"query":"{\n  nothing }","variables":null})");
  EXPECT_EQ(invalid.status, 200);
  EXPECT_THAT(invalid.body, HasSubstr(R"("locations":[{"line":2,"column":3}])"));
}

}  // namespace
}  // namespace tacet::test
