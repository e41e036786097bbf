// Inputs declared as in CREATE TABLE, for programs that are built without a sample of their data.
#include <jitform/program.hpp>

#include "sql/bind_sql.hpp"
#include "sql/literals.hpp"
#include "sql/read_type.hpp"

#include <set>
#include <utility>

namespace jitform {

data_type parse_type(std::string_view name) {
  parser::token_stream tokens{{"type", name}};
  data_type type = read_type(tokens);
  if (!tokens.at_end()) tokens.unexpected("the end of the type");
  return type;
}

std::vector<transform_input_spec> parse_inputs(std::string_view declarations) {
  parser::token_stream tokens{{"inputs", declarations}};
  std::vector<transform_input_spec> inputs;
  std::set<std::pair<std::string, bool>> declared;
  while (!tokens.at_end()) {
    bool const is_scalar = tokens.peek().kind == parser::token_kind::scalar_name;
    parser::token const& name = is_scalar ? tokens.take() : tokens.expect_name("an input's name");
    transform_input_spec input{
        .name = unquoted(name), .type = read_type(tokens), .is_scalar = is_scalar};
    if (!declared.emplace(input.name, is_scalar).second) {
      tokens.fail(name, error_code::syntax, "{} is declared twice", parser::shown(name.text));
    }
    input.nullable = !tokens.accept("not");
    if (!tokens.accept("null") && !input.nullable) tokens.unexpected("NULL");
    if (!tokens.at_end() && !tokens.accept(",")) {
      tokens.unexpected(input.nullable ? "NOT NULL, `,` or the end" : "`,` or the end");
    }
    inputs.push_back(std::move(input));
  }
  return inputs;
}

}  // namespace jitform
