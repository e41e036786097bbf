// The parts of a file's path. Sugar reads the name of the separator into two flags.
#include "graph/ops/groups.hpp"
#include "graph/ops/rules.hpp"

namespace jitform::ops {
namespace {

// `options` holds the separator's name, if there is one. Any other name, and a null, mean both.
std::vector<expr> with_separators(expr const& path, operand_list options) {
  if (options.empty()) return {path, true, true};
  expr const name = convert(options.front(), string);
  return {path, call("is distinct from", {name, "backslash"}),
          call("is not true", {call("in", {name, "system", "forward_slash"})})};
}

std::optional<expr> dirname(operand_list operands, attribute_map const&) {
  return jitform::bind("top_folder", with_separators(operands[0], operands.subspan(1)))[0];
}

std::optional<expr> dirpath(operand_list operands, attribute_map const&) {
  return jitform::bind("parent_path", with_separators(operands[0], operands.subspan(1)))[0];
}

std::optional<expr> filename(operand_list operands, attribute_map const&) {
  bool const has_choice =
      operands.size() == 3 || (operands.size() == 2 && is_boolean(logical_type(operands[1])));
  std::vector arguments = with_separators(operands[0], operands.subspan(has_choice ? 2 : 1));
  arguments.push_back(has_choice ? call("is true", {operands[1]}) : expr{false});
  return jitform::bind("file_name", arguments)[0];
}

std::optional<expr> parts(operand_list operands, attribute_map const&) {
  return jitform::bind("path_parts", with_separators(operands[0], operands.subspan(1)))[0];
}

constexpr operation paths_rows[] = {
    {.name = "parse_path",
     .spellings = "parse_path",
     .signature = "(path: string, separator: string?) -> list",
     .expand = parts,
     .doc = "The folders and the file name of a path, after its first separator if it starts with "
            "one. The separator is named as for `parse_dirname`.",
     .example = "parse_path('/data//a.csv') = ['/', 'data', 'a.csv']"},
    {.name = "parse_dirname",
     .spellings = "parse_dirname",
     .signature = "(path: string, separator: string?) -> string",
     .expand = dirname,
     .doc = "The first folder of a path: the separator itself if the path starts with one, and "
            "empty if it has none. The separator is 'forward_slash', 'backslash', 'system' (a "
            "forward slash) or by default 'both_slash'.",
     .example = "parse_dirname('data/2024/a.csv') = 'data'"},
    {.name = "parse_dirpath",
     .spellings = "parse_dirpath",
     .signature = "(path: string, separator: string?) -> string",
     .expand = dirpath,
     .doc = "A path up to its last separator, which is named as for `parse_dirname`.",
     .example = "parse_dirpath('data/2024/a.csv', 'forward_slash') = 'data/2024'"},
    {.name = "parse_filename",
     .spellings = "parse_filename",
     .signature = "(path: string, separator: string?) -> string; (path: string, trim_extension: "
                  "boolean, separator: string?) -> string",
     .expand = filename,
     .doc = "A path after its last separator, which is named as for `parse_dirname`.",
     .example = "parse_filename('data/a.tar.gz', true, 'backslash') = 'data/a.tar'"},
    {.name = "top_folder",
     .form = "parse_dirname({})",
     .signature = "(path: string, slash: boolean, backslash: boolean) -> string",
     .is_costly = true,
     .cost = 5,
     .since = 4},
    {.name = "parent_path",
     .form = "parse_dirpath({})",
     .signature = "(path: string, slash: boolean, backslash: boolean) -> string",
     .is_costly = true,
     .cost = 5,
     .since = 4},
    {.name = "file_name",
     .form = "parse_filename({})",
     .signature = "(path: string, slash: boolean, backslash: boolean, trim: boolean) -> string",
     .is_costly = true,
     .cost = 5,
     .since = 4},
};

}  // namespace

constinit operation_group const file_paths{
    .title = "Text", .runtime_file = "ops/paths.hpp", .rows = paths_rows};

}  // namespace jitform::ops
