#include "spool/send/columns.h"

namespace tacet {
namespace {

class Flattener {
 public:
  Flattener(std::vector<Column>& columns, std::string prefix)
      : columns_(columns), prefix_(std::move(prefix)) {}

  template <class T>
  Flattener& operator()(std::string_view name, const T& value) {
    if constexpr (requires { value.has_value(); }) {
      if (value) (*this)(name, *value);
    } else if constexpr (requires { T::members(value, *this); }) {
      Flattener inner(columns_, snakeCase(name) + "_");
      T::members(value, inner);
    } else if constexpr (std::ranges::range<T>) {
      if (!value.empty()) columns_.push_back({snakeCase(name) + "_count", std::ssize(value)});
    } else if constexpr (std::integral<T>) {
      columns_.push_back({snakeCase(name), static_cast<Count>(value)});
    } else if constexpr (NamedEnum<T>) {
      columns_.push_back({snakeCase(name), std::string(nameOf(value))});
    } else if constexpr (std::same_as<T, Identifier> || std::same_as<T, CommitId>) {
      columns_.push_back({snakeCase(name), value.text()});
    }
    return *this;
  }

 private:
  std::string snakeCase(std::string_view name) const {
    std::string snake = prefix_;
    for (const char c : name) {
      const bool capital = c >= 'A' && c <= 'Z';
      if (capital) snake += '_';
      snake += capital ? static_cast<char>(c - 'A' + 'a') : c;
    }
    return snake;
  }

  std::vector<Column>& columns_;
  std::string prefix_;
};

}  // namespace

std::vector<Column> columnsOf(const BatchedRecord& batched) {
  const auto& [record, line, header, from] = batched;
  std::vector<Column> columns{{"action", std::string(actionIn(line))}};
  Flattener add(columns, "");
  add("tenant", from != nullptr ? from->tenant : record.tenant)("log", record.log)("seq", record.seq)(
      "session", record.session);
  if (from != nullptr) add("machine", from->machine)("actor", from->actor);
  if (header != nullptr) {
    const auto* started = record.as<SessionStarted>();
    if (from == nullptr || !from->actor)
      add("actor", started != nullptr ? started->actorId : header->actorId);
    add("runtime", header->runtime)("environment", header->environment);
  }
  if (record.as<LogOpened>() != nullptr) return columns;

  const auto envelope = std::ssize(columns);
  std::visit(
      [&add]<class T>(const T& body) {
        if constexpr (!std::same_as<T, Unrecognised>) T::members(body, add);
      },
      record.body);
  // A dashboard would count it among the session's risky acts.
  if (const auto* changed = record.as<FilesChanged>(); changed != nullptr && !isOwnWork(changed->source))
    std::erase_if(columns, [](const Column& column) { return column.name == "risk"; });
  const auto shadowed = [&](const Column& member) {
    return std::ranges::count(columns.begin(), columns.begin() + envelope, member.name, &Column::name) > 0;
  };
  columns.erase(std::remove_if(columns.begin() + envelope, columns.end(), shadowed), columns.end());
  return columns;
}

}  // namespace tacet
