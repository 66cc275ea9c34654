// The grammar. It is slow to compile, so it stays in this file.

#include <algorithm>
#include <tao/pegtl.hpp>

#include "ops/graphql/engine/limits.h"
#include "ops/graphql/engine/strings.h"
#include "ops/graphql/engine/syntax.h"

namespace tacet::graphql {
namespace {

using namespace tao::pegtl;

class TreeBuilder {
 public:
  explicit TreeBuilder(std::string_view text) : text_(text), open_(1) {}

  void open(Part part, const char* at) {
    if (open_.size() > kMaxNesting) fail("nested deeper than " + std::to_string(kMaxNesting), at);
    open_.push_back({.part = part, .offset = offsetOf(at)});
  }

  void close(bool matched) {
    Syntax done = std::move(open_.back());
    open_.pop_back();
    if (matched) attach(std::move(done));
  }

  void addToken(Part part, std::string_view token) {
    const std::size_t offset = offsetOf(token.data());
    const bool isString = part == Part::String || part == Part::Description;
    attach(
        {.part = part, .offset = offset, .name = isString ? stringValue(token, offset) : std::string(token)});
  }

  [[noreturn]] void fail(const std::string& problem, const char* at) const {
    const bool atEnd = offsetOf(at) == text_.size();
    throw QueryError("syntax error: " + problem + (atEnd ? ", but the text ends" : ""),
                     std::vector{offsetOf(at)});
  }

  Syntax take() { return std::move(open_.front()); }

 private:
  std::size_t offsetOf(const char* at) const { return at - text_.data(); }

  void attach(Syntax done) {
    Syntax& parent = open_.back();
    switch (done.part) {
      case Part::Name:
        return parent.name.swap(done.name);
      case Part::Alias:
        return parent.alias.swap(done.name);
      case Part::Keyword:
        return parent.keyword.swap(done.name);
      case Part::Description:
        return parent.description.swap(done.name);
      case Part::Required:
        parent.required = true;
        return;
      case Part::Directive:
        return parent.directives.push_back(std::move(done));
      case Part::Argument:
      case Part::Parameter:
        return parent.arguments.push_back(std::move(done));
      case Part::NamedType:
      case Part::ListType:
        return parent.types.push_back(std::move(done));
      default:
        (done.part >= Part::Variable ? parent.values : parent.children).push_back(std::move(done));
    }
  }

  std::string_view text_;
  std::vector<Syntax> open_;
};

using Input = memory_input<tracking_mode::lazy>;

template <class Rule>
bool matches(Input& in, TreeBuilder& tree) {
  return normal<Rule>::template match<apply_mode::nothing, rewind_mode::required, nothing, normal>(in, tree);
}

/// A rule that `Self::run` matches. Its other template arguments are dropped, so each rule is compiled once.
template <class Self>
struct Building {
  using rule_t = Self;
  using subs_t = empty_list;

  template <apply_mode, rewind_mode, template <class...> class, template <class...> class>
  static bool match(Input& in, TreeBuilder& tree) {
    return Self::run(in, tree);
  }
};

struct Comment : seq<one<'#'>, star<utf8::not_one<'\n', '\r'>>> {};
struct Ignored : Building<Ignored> {
  static bool run(Input& in, TreeBuilder& tree) {
    return matches<star<sor<one<' ', '\t', '\n', '\r', ','>, utf8::bom, Comment>>>(in, tree);
  }
};

/// Every recursion in the grammar passes through this rule, which is what bounds it.
template <Part kPart, class... Rules>
struct Branch : Building<Branch<kPart, Rules...>> {
  static bool run(Input& in, TreeBuilder& tree) {
    tree.open(kPart, in.current());
    const bool matched = matches<seq<Rules...>>(in, tree);
    tree.close(matched);
    return matched;
  }
};

template <Part kPart, class Rule>
struct Token : Building<Token<kPart, Rule>> {
  static bool run(Input& in, TreeBuilder& tree) {
    const char* start = in.current();
    if (!matches<Rule>(in, tree)) return false;
    tree.addToken(kPart, {start, in.current()});
    return Ignored::run(in, tree);
  }
};

template <std::size_t kSize>
struct Words {
  constexpr Words(const char (&words)[kSize]) { std::copy_n(words, kSize, text); }
  char text[kSize]{};
};

template <class Rule, Words kWhat>
struct Need : Building<Need<Rule, kWhat>> {
  static bool run(Input& in, TreeBuilder& tree) {
    if (!matches<Rule>(in, tree)) tree.fail(std::string("expected ") + kWhat.text, in.current());
    return true;
  }
};

template <Words kWord>
struct Word : Building<Word<kWord>> {
  static bool run(Input& in, TreeBuilder& tree) {
    const std::string_view word = kWord.text;
    if (!std::string_view(in.current(), in.size()).starts_with(word)) return false;
    auto marker = in.mark<rewind_mode::required>();
    in.bump(word.size());
    return marker(matches<not_at<identifier_other>>(in, tree));
  }
};

// Tokens.
template <char kMark>
struct Mark : seq<one<kMark>, Ignored> {};
template <Words kWord>
struct Key : seq<Word<kWord>, Ignored> {};
struct Name : Token<Part::Name, identifier> {};
struct NeedName : Need<Name, "a name"> {};
struct NeedColon : Need<Mark<':'>, "':'"> {};
struct Whole : seq<opt<one<'-'>>, sor<one<'0'>, plus<digit>>> {};
struct Fraction : seq<one<'.'>, plus<digit>> {};
struct Exponent : seq<one<'e', 'E'>, opt<one<'+', '-'>>, plus<digit>> {};
struct NumberEnd : Need<not_at<sor<identifier_other, one<'.'>>>, "the end of the number"> {};
struct Real : seq<Whole, sor<seq<Fraction, opt<Exponent>>, Exponent>, NumberEnd> {};
struct Quotes : three<'"'> {};
struct BlockString : seq<Quotes, star<sor<seq<one<'\\'>, Quotes>, seq<not_at<Quotes>, utf8::any>>>,
                         Need<Quotes, R"(UTF-8 up to a closing """)">> {};
struct LineString : seq<one<'"'>, star<sor<seq<one<'\\'>, one<'"', '\\'>>, utf8::not_one<'"', '\n', '\r'>>>,
                        Need<one<'"'>, "UTF-8 up to a closing quote on the same line">> {};
struct AnyString : sor<BlockString, LineString> {};
struct Description : opt<Token<Part::Description, AnyString>> {};

// Values and types.
struct Value;
struct Argument : Branch<Part::Argument, Name, NeedColon, Need<Value, "a value">> {};
struct Value : sor<Branch<Part::Variable, Mark<'$'>, NeedName>, Token<Part::Float, Real>,
                   Token<Part::Int, seq<Whole, NumberEnd>>, Token<Part::String, AnyString>,
                   Token<Part::Boolean, sor<Word<"true">, Word<"false">>>, Token<Part::Null, Word<"null">>,
                   Token<Part::Enum, identifier>,
                   Branch<Part::List, Mark<'['>, star<Value>, Need<Mark<']'>, "a value or ']'">>,
                   Branch<Part::Object, Mark<'{'>, star<Argument>, Need<Mark<'}'>, "a name or '}'">>> {};
struct Required : opt<Token<Part::Required, one<'!'>>> {};
struct Type : Need<sor<Branch<Part::NamedType, Name, Required>,
                       Branch<Part::ListType, Mark<'['>, Type, Need<Mark<']'>, "']'">, Required>>,
                   "a type"> {};
struct Declared : seq<NeedColon, Type, opt<Mark<'='>, Need<Value, "a value">>> {};

// Queries.
struct Arguments
    : opt<Mark<'('>, Need<plus<Argument>, "an argument">, Need<Mark<')'>, "an argument or ')'">> {};
struct Directives : star<Branch<Part::Directive, Mark<'@'>, NeedName, Arguments>> {};
struct Selections;
struct NeedSelections : Need<Selections, "'{'"> {};
struct Dots : seq<ellipsis, Ignored> {};
struct FragmentName : seq<not_at<Word<"on">>, Name> {};
struct Condition : seq<Key<"on">, Need<Branch<Part::NamedType, Name>, "a type">> {};
struct Alias : opt<Branch<Part::Alias, Name, Mark<':'>>> {};
struct Selection
    : sor<Branch<Part::Field, at<identifier_first>, Alias, NeedName, Arguments, Directives, opt<Selections>>,
          Branch<Part::Spread, Dots, FragmentName, Directives>,
          Branch<Part::InlineFragment, Dots, opt<Condition>, Directives, NeedSelections>> {};
struct Selections : seq<Mark<'{'>, Need<plus<Selection>, "a field">, Need<Mark<'}'>, "a field or '}'">> {};
struct Variable : Branch<Part::Parameter, Description, Mark<'$'>, NeedName, Declared, Directives> {};
struct Variables : opt<Mark<'('>, Need<plus<Variable>, "a variable">, Need<Mark<')'>, "a variable or ')'">> {
};
struct OperationKind : Token<Part::Keyword, sor<Word<"query">, Word<"mutation">, Word<"subscription">>> {};
struct Definition
    : sor<Branch<Part::Operation, Selections>,
          Branch<Part::Operation, Description, OperationKind, opt<Name>, Variables, Directives,
                 NeedSelections>,
          Branch<Part::Fragment, Description, Key<"fragment">, Need<FragmentName, "the fragment's name">,
                 Need<Condition, "'on'">, Directives, NeedSelections>> {};
struct Query : seq<Ignored, Need<plus<Definition>, "a query">, Need<eof, "a query or a fragment">> {};

// Schemas.
struct Parameter : Branch<Part::Parameter, Description, Name, Declared> {};
struct Parameters : opt<Mark<'('>, plus<Parameter>, Need<Mark<')'>, "')'">> {};
struct Member : Branch<Part::Member, Description, Name, Parameters, opt<Mark<':'>, Type>> {};
struct Members : opt<Mark<'{'>, plus<Member>, Need<Mark<'}'>, "'}'">> {};
struct Choices : list<Branch<Part::Member, Name>, Mark<'|'>> {};
struct TypeDefinition
    : sor<Branch<Part::ScalarType, Description, Key<"scalar">, Name>,
          Branch<Part::ObjectType, Description, Key<"type">, Name, Members>,
          Branch<Part::EnumType, Description, Key<"enum">, Name, Members>,
          Branch<Part::UnionType, Description, Key<"union">, Name, Mark<'='>, Choices>,
          Branch<Part::InputType, Description, Key<"input">, Name, Mark<'{'>, plus<Parameter>, Mark<'}'>>,
          Branch<Part::DirectiveDefinition, Description, Key<"directive">, Mark<'@'>, Name, Parameters,
                 Key<"on">, Choices>> {};
struct TypeSystem : seq<Ignored, star<TypeDefinition>, Need<eof, "a definition">> {};

template <class Grammar>
Syntax parseAs(std::string_view text) {
  TreeBuilder tree(text);
  Input in(text.data(), text.data() + text.size(), "");
  matches<Grammar>(in, tree);
  return tree.take();
}

}  // namespace

Syntax parseQuery(std::string_view text) {
  return parseAs<Query>(text);
}

Syntax parseSchema(std::string_view text) {
  return parseAs<TypeSystem>(text);
}

}  // namespace tacet::graphql
