// JSON paths and documents, given as a path, a line end and a document. What is extracted must be
// JSON that extracts to itself and that the document contains. Any bytes may pass for a parsed
// value.
#include "fuzzer.hpp"
#include "host/json_keys.hpp"
#include "host/json_path.hpp"
#include "host_json.hpp"

#include <deque>

namespace jitform::fuzz {
namespace {

using rt::json_form;
using rt::json_outcome;

// Each block is just as large as was asked, so that the sanitizer sees a write beyond it.
struct exact_scratch : rt::scratch {
  exact_scratch() : scratch{nullptr, nullptr, add_block} {}

  static bool add_block(scratch& self, rt::i64 bytes) {
    auto& block = static_cast<exact_scratch&>(self).blocks.emplace_back(
        static_cast<std::size_t>(bytes + rt::scratch_slack));
    self.next = block.data();
    self.end = block.data() + bytes;
    return true;
  }

  std::deque<std::vector<char>> blocks;
};

rt::text text_of(std::string_view s) { return {s.data(), std::ssize(s)}; }

rt::text parse(exact_scratch& memory, rt::text document) {
  rt::text parsed;
  rt::jitform_parse_json(memory, document, parsed);
  return parsed;
}

std::string_view write(exact_scratch& memory, json_form form, rt::text parsed) {
  rt::text written;
  rt::jitform_write_json(memory, form, parsed, written);
  return {written.data, static_cast<std::size_t>(written.size)};
}

void try_everything(exact_scratch& memory, host::prepared_json_path const& path, rt::text parsed) {
  for (json_form const form :
       {json_form::json, json_form::string, json_form::scalar, json_form::type,
        json_form::structure, json_form::text, json_form::integer, json_form::number})
    write(memory, form, parsed);
  rt::text made;
  rt::jitform_patch_json(memory, parsed, parsed, made);
  require(rt::jitform_json_contains(parsed, parsed), "a value contains itself");
  require(rt::jitform_count_json(parsed) <= static_cast<rt::u64>(parsed.size), "parts take room");
  double number = 0;
  rt::jitform_json_to_float(parsed, number);
  rt::list parts;
  for (auto const part : {rt::json_part::elements, rt::json_part::keys, rt::json_part::values})
    rt::jitform_json_parts(memory, part, false, parsed, parts);
  host::json_keys const keys{{"k", "a", ""}};
  require(rt::jitform_json_fields(memory, &keys, rt::json_strictness::lenient, parsed, parts) !=
              json_outcome::invalid,
          "any value can be read leniently");
  rt::jitform_json_fields(memory, &keys, rt::json_strictness::exact, parsed, parts);
  // Each further wildcard may multiply the matches.
  if (path.is_well_formed() && path.steps().size() <= 3)
    rt::jitform_match_json(memory, &path, parsed, parts);
}

}  // namespace

void check(std::string_view input) {
  std::string_view const path = input.substr(0, input.find('\n'));
  rt::text const document = text_of(input.substr(path.size()));
  host::prepared_json_path const prepared{std::string{path}};
  exact_scratch memory;
  rt::text const parsed = parse(memory, document);
  try_everything(memory, prepared, parsed);
  try_everything(memory, prepared, text_of(input));

  rt::text found;
  json_outcome const outcome = rt::jitform_find_json_by_text(text_of(path), parsed, found);
  bool const is_plain = prepared.is_well_formed() && !prepared.has_wildcard();
  require((outcome != json_outcome::invalid) == (is_plain && parsed.size > 0), "paths agree");
  if (outcome != json_outcome::found) return;
  rt::text same;
  rt::jitform_find_json(&prepared, parsed, same);
  require(same.data == found.data && same.size == found.size, "a prepared path finds the same");
  require(rt::jitform_json_contains(parsed, found), "the document contains what is found in it");
  std::string_view const text = write(memory, json_form::json, found);
  for (json_form const form : {json_form::json, json_form::pretty}) {
    rt::text const again = parse(memory, text_of(write(memory, form, found)));
    require(write(memory, json_form::json, again) == text, "what is extracted stays as it is");
  }
}

strings seeds() {
  return split(
      "$.a[#-1].\"b\\\"\"\n{\"a\": [1, {\"b\\\"\": -1.5e-7}]}|/0/a~1b\n[{\"a/b\": \"\\u00e9\\n\"}]|"
      "k\n{\"k\": [true, null, 18446744073709551616, 1e21], \"k\": 2}|$[-1][0]\n[[], [0.0]]",
      '|');
}

std::vector<strings> words() {
  return {split("$ . [ ] [#- [- / ~0 ~1 \" \\ * .* [*] .. .**"), split("{ } [ ] , :"),
          split(R"(true false null 0 -0 1e400 0.000001 "" "\ud83d\ude00" [] {})")};
}

}  // namespace jitform::fuzz
