// A record has exactly one spelling, so it is read by walking the same member list that wrote it. That checks
// the canonical form, the allow-list and each value's type in one pass, and builds no tree.

#include <charconv>

#include "store/json.h"
#include "store/record.h"

namespace tacet {
namespace {

constexpr std::string_view kLineStart = R"({"action":")";

/// After the first mismatch nothing more is consumed, and `finished` is false.
class MemberReader {
 public:
  explicit MemberReader(std::string_view text) : rest_(text) {}

  bool finished() const { return ok_ && rest_.empty(); }
  std::string_view rest() const { return ok_ ? rest_ : std::string_view(); }

  MemberReader& expect(std::string_view text) {
    ok_ = skip(text);
    return *this;
  }

  MemberReader& operator()(std::string_view name, auto& value) {
    ok_ = skipKey(name);
    return read(value);
  }

  template <class T>
  MemberReader& operator()(std::string_view name, std::optional<T>& value) {
    return skipKey(name) ? read(value.emplace()) : *this;
  }

  template <class T>
  MemberReader& operator()(std::string_view name, std::vector<T>& items) {
    if (!skipKey(name)) return *this;
    expect("[");
    do {
      read(items.emplace_back());
    } while (items.size() < kLongestList && skip(","));
    return expect("]");
  }

  template <class T>
  MemberReader& readOrNull(std::optional<T>& value) {
    return skip("null") ? *this : read(value.emplace());
  }

  MemberReader& read(bool& flag) {
    flag = skip("true");
    return flag ? *this : expect("false");
  }

  MemberReader& read(Count& number) {
    const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), number);
    const auto digits = rest_.substr(0, end - rest_.data());
    const bool padded = (digits.starts_with('0') && digits.size() > 1) || digits.starts_with("-0");
    ok_ = ok_ && error == std::errc{} && !padded && number < kExactInJson && number > -kExactInJson;
    return expect(digits);
  }

  /// The one value that can need escapes. Having no control characters, it needs only two.
  MemberReader& read(Reason& reason) {
    std::string text;
    for (expect("\""); ok_ && !rest_.empty() && !rest_.starts_with('"'); rest_.remove_prefix(1)) {
      if (rest_.starts_with("\\\"") || rest_.starts_with("\\\\")) {
        rest_.remove_prefix(1);
      } else if (rest_.starts_with('\\')) {
        ok_ = false;
      }
      text += rest_.front();
    }
    return expect("\"").keep(Reason::parse(text), reason);
  }

  template <class T>
  MemberReader& read(T& value) {
    if constexpr (NamedEnum<T>) {
      return keep(enumNamed<T>(quoted()), value);
    } else if constexpr (requires { T::parse(rest_); }) {
      return keep(T::parse(quoted()), value);
    } else {
      expect("{");
      first_ = true;
      T::members(value, *this);
      first_ = false;
      return expect("}");
    }
  }

  /// The text between the next two quotes.
  std::string_view quoted() {
    const auto text = expect("\"").rest_.substr(0, rest_.find('"'));
    if (ok_) rest_.remove_prefix(text.size());
    expect("\"");
    return text;
  }

 private:
  static constexpr Count kExactInJson = Count{1} << 53;
  static constexpr std::size_t kLongestList = 4 * kMaxListItems;

  bool skip(std::string_view text) {
    if (!ok_ || !(text.size() == 1 ? rest_.starts_with(text.front()) : rest_.starts_with(text))) return false;
    rest_.remove_prefix(text.size());
    return true;
  }

  /// Most optional members are absent, so the quotes' places are looked at before the name.
  bool skipKey(std::string_view name) {
    const std::size_t start = first_ ? 1 : 2;
    const std::size_t end = start + name.size();
    if (!ok_ || rest_.size() < end + 2 || rest_[end] != '"' || rest_[end + 1] != ':' ||
        rest_[start - 1] != '"' || (!first_ && rest_.front() != ',') ||
        rest_.substr(start, name.size()) != name)
      return false;
    rest_.remove_prefix(end + 2);
    first_ = false;
    return true;
  }

  template <class T>
  MemberReader& keep(std::optional<T> parsed, T& value) {
    ok_ = ok_ && parsed.has_value();
    if (ok_) value = std::move(*parsed);
    return *this;
  }

  std::string_view rest_;
  bool ok_ = true;
  bool first_ = false;
};

template <std::size_t Index = 1>
bool readBody(std::string_view action, std::string_view data, Body& body) {
  if constexpr (Index == std::variant_size_v<AnyBody>) {
    return false;
  } else if (action == std::variant_alternative_t<Index, AnyBody>::kAction) {
    return MemberReader(data).read(body.emplace<Index>()).finished();
  } else {
    return readBody<Index + 1>(action, data, body);
  }
}

/// Reads the members that this version knows, and passes over the rest.
class KnownMembers {
 public:
  explicit KnownMembers(Json object) : object_(object) {}

  bool complete() const { return complete_; }

  /// An enum with an unknown word, or an optional member that cannot be read, keeps its default.
  template <class T>
  KnownMembers& operator()(std::string_view name, T& value) {
    if (read(name, value)) return *this;
    value = T{};
    complete_ = complete_ && (NamedEnum<T> || MemberReader("")(name, value).finished());
    return *this;
  }

  /// A member that must be there, though it may be null.
  template <class T>
  KnownMembers& nullable(std::string_view name, std::optional<T>& value) {
    if (!object_[name].present() || object_[name].given()) complete_ = complete_ && read(name, value);
    return *this;
  }

 private:
  bool read(std::string_view name, auto& value) const {
    if (!object_[name].present()) return false;
    const std::string member = ",\"" + std::string(name) + "\":" + object_[name].canonical();
    return MemberReader(member)(name, value).finished();
  }

  Json object_;
  bool complete_ = true;
};

template <class T>
void readPartly(const JsonDocument& line, Record& record) {
  if (line["action"].text() != T::kAction) return;
  T body;
  KnownMembers data(line["data"]);
  T::members(body, data);
  record.partlyRead = data.complete();
  if (record.partlyRead) record.body = std::move(body);
}

/// A canonical line with the members that chain it is a later version's record, whatever else it has.
std::optional<Record> decodeLater(std::string_view line) {
  const auto document = JsonDocument::tryParse(std::string(line));
  if (!document || !(*document)["action"].string() || !(*document)["data"].isObject()) return std::nullopt;
  Record record;
  Count version = 0;
  KnownMembers envelope(document->root());
  envelope("at", record.at)("log", record.log).nullable("prev", record.prev)("seq", record.seq);
  envelope.nullable("session", record.session)("tenant", record.tenant)("v", version);
  if (!envelope.complete() || record.seq < 1 || version < 1 || document->root().canonical() != line)
    return std::nullopt;
  // Were these left unread, the records that follow them would seem to break the ledger's rules.
  if (!record.session && hasAction(line, (*document)["action"].text())) {
    readPartly<SessionListed>(*document, record);
    readPartly<SessionSealed>(*document, record);
    readPartly<SessionErased>(*document, record);
    readPartly<ErasureFinished>(*document, record);
    readPartly<SignerAdopted>(*document, record);
    readPartly<SignerRotated>(*document, record);
    readPartly<HoldPlaced>(*document, record);
  }
  return record;
}

}  // namespace

std::optional<Record> decodeRecord(std::string_view line) {
  std::optional<Record> record(std::in_place);
  MemberReader head(line);
  const auto action = head.expect(R"({"action":)").quoted();
  head.expect(R"(,"at":)").read(record->at).expect(R"(,"data":)");

  // The envelope goes on after `data`, whose own members may be unknown, so it is found from the end.
  const auto rest = head.rest();
  const auto dataEnd = rest.rfind(R"(,"log":")");
  Count version = 0;
  MemberReader tail(rest.substr(std::min(dataEnd, rest.size())));
  tail("log", record->log).expect(R"(,"prev":)").readOrNull(record->prev)("seq", record->seq);
  tail.expect(R"(,"session":)").readOrNull(record->session)("tenant", record->tenant)("v", version);
  const bool known = tail.expect("}").finished() && record->seq >= 1 && version == 1 &&
                     readBody(action, rest.substr(0, dataEnd), record->body);
  if (!known) record = decodeLater(line);
  return record;
}

bool hasAction(std::string_view line, std::string_view action) {
  if (!line.starts_with(kLineStart)) return false;
  line.remove_prefix(kLineStart.size());
  return line.starts_with(action) && line.substr(action.size()).starts_with('"');
}

}  // namespace tacet
