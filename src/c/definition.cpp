#include "c/definition.hpp"

#include <jitform/arrow.hpp>

#include "c/errors.hpp"
#include "c/options.hpp"
#include "c/replay.hpp"

#include <fmt/format.h>

#include <utility>

struct jitform_udf {
  jitform::udf code;
};

namespace jitform::c {
namespace {

std::vector<field> fields_of(ArrowSchema const* schema, std::string_view parameter) {
  data_type const type = import_field(required(schema, parameter)).type;
  if (type.id() != type_id::structure)
    refuse(fmt::format("`{}` must be a struct of fields, got {}", parameter, to_string(type)));
  return {type.fields().begin(), type.fields().end()};
}

template <class Computation>
void set_computation(jitform_definition* definition, Computation given) {
  auto& what = required(definition, "definition").what;
  auto const* const results = std::get_if<recorded_results>(&what);
  if (results != nullptr ? !results->empty() : !std::holds_alternative<Computation>(what))
    refuse_second_computation();
  what = std::move(given);
}

}  // namespace

void refuse_second_computation() {
  refuse("a definition computes with SQL, a UDF or expressions, and this one has another of them");
}

computation computation_of(jitform_definition const& definition) {
  if (auto const* const text = std::get_if<sql>(&definition.what))
    return sql{.select = text->select, .where = text->where, .functions = definition.functions};
  if (auto const* const code = std::get_if<udf>(&definition.what)) return *code;
  return [&definition](builder& target) {
    replay(definition.nodes, std::get<recorded_results>(definition.what), definition.functions,
           target);
  };
}

}  // namespace jitform::c

using namespace jitform;
using namespace jitform::c;

jitform_error* jitform_udf_new(char const* source, jitform_udf** out) {
  return create(out, [&] { return udf{.source = std::string{required_text(source, "source")}}; });
}

jitform_error* jitform_udf_new_compiled(char const* language, void const* code, size_t bytes,
                                        jitform_udf** out) {
  return create(out, [&] {
    std::string_view const name = required_text(language, "language");
    if (name != "ptx" && name != "ltoir")
      refuse(fmt::format("`language` must be ptx or ltoir, got `{}`", name));
    return udf{.source = {&required(static_cast<char const*>(code), "code"), bytes},
               .language = name == "ptx" ? udf_language::ptx : udf_language::ltoir};
  });
}

jitform_error* jitform_udf_set_entry(jitform_udf* udf, char const* name) {
  return guarded([&] { required(udf, "udf").code.entry = required_text(name, "name"); });
}

jitform_error* jitform_udf_set_null_aware(jitform_udf* udf, bool null_aware) {
  return guarded([&] { required(udf, "udf").code.null_aware = null_aware; });
}

jitform_error* jitform_udf_set_has_user_data(jitform_udf* udf, bool has_user_data) {
  return guarded([&] { required(udf, "udf").code.has_user_data = has_user_data; });
}

jitform_error* jitform_udf_add_header(jitform_udf* udf, char const* name, char const* text) {
  return guarded([&] {
    required(udf, "udf")
        .code.headers.insert_or_assign(std::string{required_text(name, "name")},
                                       std::string{required_text(text, "text")});
  });
}

void jitform_udf_free(jitform_udf* udf) { delete udf; }

jitform_error* jitform_definition_new(ArrowSchema const* columns, ArrowSchema const* scalars,
                                      jitform_definition** out) {
  return create(out, [&] {
    jitform_definition made;
    auto const add = [&](ArrowSchema const* schema, std::string_view parameter, bool is_scalar) {
      if (schema == nullptr) return;
      for (field const& input : fields_of(schema, parameter))
        made.inputs.push_back({input.name, input.type, is_scalar, input.nullable});
    };
    add(columns, "columns", false);
    add(scalars, "scalars", true);
    return made;
  });
}

jitform_error* jitform_definition_parse(char const* inputs, jitform_definition** out) {
  return create(out, [&] {
    return jitform_definition{.inputs = parse_inputs(required_text(inputs, "inputs"))};
  });
}

jitform_error* jitform_definition_set_sql(jitform_definition* definition, char const* select,
                                          char const* where) {
  return guarded([&] {
    sql text;
    if (select != nullptr) text.select = select;
    if (where != nullptr) text.where = where;
    set_computation(definition, std::move(text));
  });
}

jitform_error* jitform_definition_set_udf(jitform_definition* definition, jitform_udf const* udf) {
  return guarded([&] { set_computation(definition, required(udf, "udf").code); });
}

jitform_error* jitform_definition_set_output_schema(jitform_definition* definition,
                                                    ArrowSchema const* outputs) {
  return guarded([&] {
    std::vector<transform_output_spec> specs;
    for (field const& output : fields_of(outputs, "outputs")) {
      specs.push_back({output.name, output.type,
                       output.nullable ? nullability::preserve : nullability::all_valid});
    }
    required(definition, "definition").outputs = std::move(specs);
  });
}

jitform_error* jitform_definition_add_function(jitform_definition* definition, char const* name,
                                               ArrowSchema const* parameters,
                                               ArrowSchema const* result, jitform_udf const* udf) {
  return guarded([&] {
    named_udf function;
    function.name = required_text(name, "name");
    for (field const& parameter : fields_of(parameters, "parameters"))
      function.parameters.push_back(parameter.type);
    function.result = import_field(required(result, "result")).type;
    function.code = required(udf, "udf").code;
    required(definition, "definition").functions.push_back(std::move(function));
  });
}

jitform_error* jitform_definition_infer(jitform_definition const* definition,
                                        jitform_options const* options, ArrowSchema* out) {
  return guarded([&] {
    cleared(out);
    jitform_definition const& self = required(definition, "definition");
    export_schema(
        infer_outputs(self.inputs, self.outputs, computation_of(self), build_options(options)),
        out);
  });
}

void jitform_definition_free(jitform_definition* definition) { delete definition; }
