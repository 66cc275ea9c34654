#include "store/error.h"
#include "store/json_writer.h"
#include "store/record.h"

namespace tacet {
namespace {

class MemberWriter {
 public:
  explicit MemberWriter(JsonWriter& out) : out_(out) {}

  MemberWriter& operator()(std::string_view name, const auto& value) {
    out_.key(name);
    write(value);
    return *this;
  }

  template <class T>
  MemberWriter& operator()(std::string_view name, const std::optional<T>& value) {
    return value ? (*this)(name, *value) : *this;
  }

  template <class T>
  MemberWriter& operator()(std::string_view name, const std::vector<T>& items) {
    if (!items.empty()) out_.key(name).array(items, [this](const T& item) { write(item); });
    return *this;
  }

  template <class T>
  void write(const T& value) {
    if constexpr (requires { T::members(value, *this); }) {
      out_.object([&] { T::members(value, *this); });
    } else {
      out_.value(value);
    }
  }

  static void write(const Unrecognised& /*body*/) { throw Error("cannot write a record of a later version"); }

 private:
  JsonWriter& out_;
};

}  // namespace

std::string_view actionOf(const Body& body) {
  return std::visit(
      []<class T>(const T& /*typed*/) {
        if constexpr (std::is_same_v<T, Unrecognised>) {
          return std::string_view();
        } else {
          return T::kAction;
        }
      },
      body);
}

std::string encodeRecord(const Record& record) {
  JsonWriter out;
  out.object([&] {
    out.field("action", actionOf(record.body)).field("at", record.at).key("data");
    std::visit([&out](const auto& body) { MemberWriter(out).write(body); }, record.body);
    out.field("log", record.log).field("prev", record.prev).field("seq", record.seq);
    out.field("session", record.session).field("tenant", record.tenant).field("v", 1);
  });
  return out.take();
}

}  // namespace tacet
