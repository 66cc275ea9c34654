#include "ops/graphql/engine/execution.h"

#include <algorithm>

#include "ops/graphql/engine/coercion.h"
#include "ops/graphql/engine/strings.h"
#include "ops/graphql/engine/validation.h"
#include "ops/graphql/engine/variables.h"
#include "store/json_writer.h"

namespace tacet::graphql {
namespace {

/// The fields that share one place in the response.
using Fields = std::vector<const Syntax*>;

/// What is selected from one object, in the query's order.
struct Collected {
  std::vector<Fields> places;
  std::map<std::string_view, std::size_t> placeByKey;
  std::set<const Syntax*> fragments;
};

std::string scalarJson(const Data& value, const Syntax& type) {
  if (const auto text = value.string()) return jsonText(*text);
  JsonWriter out;
  if (const auto whole = value.integer()) {
    if (type.name == "Int" && !std::in_range<std::int32_t>(*whole))
      throw Error("the value is too large for an Int");
    out.value(*whole);
  } else if (const auto real = value.real()) {
    out.value(*real);
  } else {
    out.value(value.boolean());
  }
  return out.take();
}

/// Writes the data as it goes, and takes back what a failed field has written.
class Execution {
 public:
  Execution(const Schema& schema, const Document& document, std::string_view query, VariableValues variables,
            Budget& budget)
      : schema_(schema),
        document_(document),
        query_(query),
        variables_(std::move(variables)),
        budget_(budget),
        coercion_(schema, [this](const VariableUse& use) {
          const auto found = variables_.find(use.variable.name);
          return found == variables_.end() ? std::nullopt : std::optional(found->second);
        }) {}

  Response run(const Syntax& operation, const Data& root) {
    try {
      complete({.part = Part::NamedType, .name = schema_.root().name}, {&operation}, root, nullptr);
      response_.data = std::move(out_);
    } catch (const LimitReached& limit) {
      response_ = {.data = "null"};
      response_.addError(limit.what(), query_, {operation.offset}, path_);
    }
    return std::move(response_);
  }

 private:
  void write(std::string_view json) {
    written_ += json.size();
    if (written_ > kMaxResponseBytes) {
      throw LimitReached("the response has more than " + std::to_string(kMaxResponseBytes >> 20) +
                         " MiB; ask for fewer items or fields at a time");
    }
    out_ += json;
  }

  const Data& argumentsOf(const Syntax& given, const Syntax& definition) {
    const auto found = arguments_.find(&given);
    if (found != arguments_.end()) return found->second;
    return arguments_[&given] = coercion_.arguments(given, definition);
  }

  bool isWanted(const Syntax& selection) {
    return std::ranges::all_of(selection.directives, [this](const Syntax& directive) {
      const Data& arguments = argumentsOf(directive, *named(schema_.directives(), directive.name));
      return arguments["if"].boolean() == (directive.name == "include");
    });
  }

  void collect(const Syntax& owner, const Syntax& type, Collected& collected) {
    for (const Syntax& selection : owner.children) {
      // A long name is slow to look up.
      budget_.spend(1 + std::ssize(selection.responseKey()) / 64);
      if (!isWanted(selection)) continue;
      if (selection.part == Part::Field) {
        const auto [entry, isNew] =
            collected.placeByKey.emplace(selection.responseKey(), collected.places.size());
        if (isNew) collected.places.emplace_back();
        collected.places[entry->second].push_back(&selection);
        continue;
      }
      const Syntax& fragment = document_.fragmentOf(selection);
      const bool applies = fragment.types.empty() || admits(*schema_.type(fragment.type().name), type.name);
      if (applies && collected.fragments.insert(&fragment).second) collect(fragment, type, collected);
    }
  }

  /// `step` is the JSON of its key or its index. False if it failed and may not be null, so its parent fails.
  bool completeAt(const std::string& step, const Syntax& type, const Fields& fields, const Data& source,
                  const Syntax* definition) {
    const std::size_t length = path_.size();
    path_.append(length == 0 ? "" : ",").append(step);
    const bool done = complete(type, fields, source, definition);
    path_.resize(length);
    return done;
  }

  bool complete(const Syntax& type, const Fields& fields, const Data& source, const Syntax* definition) {
    constexpr std::int64_t kErrorCost = 100;
    const std::size_t start = out_.size();
    try {
      const Data value =
          source.resolved(definition == nullptr ? Data() : argumentsOf(*fields.front(), *definition));
      if (value.isNull() && type.required) throw Error("there is no value for a field that must have one");
      if (!value.isNull() && writeValue(type, fields, value)) return true;
    } catch (const Error& error) {
      budget_.spend(kErrorCost);
      response_.addError(error.what(), query_, {fields.front()->offset}, path_);
    }
    out_.resize(start);
    write("null");
    return !type.required;
  }

  bool writeValue(const Syntax& type, const Fields& fields, const Data& value) {
    if (type.part == Part::ListType) return writeList(type.type(), fields, value.items());
    const Syntax& definition = *schema_.type(type.name);
    if (definition.part == Part::ObjectType) return writeObject(definition, fields, value);
    if (definition.part == Part::UnionType) {
      const Syntax* actual = schema_.type(value["__typename"].string().value_or(""));
      if (actual == nullptr) throw Error("the value is of none of the union's types");
      return writeObject(*actual, fields, value);
    }
    write(scalarJson(value, definition));
    return true;
  }

  bool writeList(const Syntax& type, const Fields& fields, const Data::List& items) {
    budget_.spend(std::ssize(items));
    write("[");
    for (std::size_t i = 0; i < items.size(); ++i) {
      if (i > 0) write(",");
      if (!completeAt(std::to_string(i), type, fields, items[i], nullptr)) return false;
    }
    write("]");
    return true;
  }

  bool writeObject(const Syntax& type, const Fields& owners, const Data& value) {
    Collected collected;
    for (const Syntax* owner : owners) collect(*owner, type, collected);
    write("{");
    for (const Fields& fields : collected.places) {
      const std::string& name = fields.front()->name;
      const std::string key = '"' + fields.front()->responseKey() + '"';
      write((&fields == collected.places.data() ? "" : ",") + key + ":");
      const Data source =
          name == "__typename" ? type.name : (name.starts_with("__") ? introspection_ : value)[name];
      const Syntax& definition = *schema_.field(type, name);
      if (!completeAt(key, definition.type(), fields, source, &definition)) return false;
    }
    write("}");
    return true;
  }

  const Schema& schema_;
  const Document& document_;
  std::string_view query_;
  VariableValues variables_;
  Budget& budget_;
  Coercion coercion_;
  Data introspection_ = schema_.introspection();
  std::map<const Syntax*, Data> arguments_;
  std::string out_;
  std::size_t written_ = 0;
  std::string path_;
  Response response_;
};

const Syntax& chooseOperation(const Document& document, std::string_view name) {
  const std::vector<Syntax>& operations = document.operations();
  if (name.empty() && operations.size() == 1) return operations.front();
  if (const Syntax* operation = named(operations, name)) return *operation;
  throw QueryError(name.empty() ? "there are several operations; name the one to run"
                                : "there is no operation " + std::string(name),
                   std::vector<std::size_t>());
}

}  // namespace

Response execute(const Schema& schema, const Request& request, const Data& root, Budget& budget) {
  std::vector<QueryError> errors;
  try {
    const Document document(request.query);
    errors = validate(schema, document);
    if (errors.empty()) {
      const Syntax& operation = chooseOperation(document, request.operationName);
      return Execution(schema, document, request.query, readVariables(schema, operation, request.variables),
                       budget)
          .run(operation, root);
    }
  } catch (const QueryError& error) {
    errors.push_back(error);
  }
  Response refusal;
  for (const QueryError& error : errors) refusal.addError(error.what(), request.query, error.offsets);
  return refusal;
}

}  // namespace tacet::graphql
