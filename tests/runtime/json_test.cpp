// What kernels do of JSON by themselves, against the host. Documents and their parsed forms are
// damaged, and each is a block of memory of its own.
#include "ops/json.hpp"
#include "exact_memory.hpp"
#include "host/json_path.hpp"

#include <gtest/gtest.h>

#include <optional>
#include <random>
#include <string>

namespace jitform::rt {
namespace {

class runtime_json : public testing::Test {
 protected:
  static constexpr int rounds = 4000;

  std::size_t below(std::size_t count) { return random_() % count; }
  std::string one_of(std::initializer_list<char const*> all) {
    return all.begin()[below(all.size())];
  }

  std::string document(int depth = 3) {
    if (depth == 0 || below(4) == 0) {
      if (below(6) == 0) return '"' + std::string(below(130), 'x') + one_of({"\"", R"(\\\"")"});
      return one_of({"null", "true", "false", "0", "-0", "17", "-2.50", "1e3", "0.00001", "\"\"",
                     "\"é}\"", R"("\ud83d\ude00\n")", "123456789012345678901234567890.5"});
    }
    bool const is_object = below(2) == 0;
    std::string made = is_object ? "{" : "[";
    for (std::size_t left = below(4); left > 0; --left) {
      if (is_object) made += one_of({R"("a":)", R"("a" : )", R"("b":)", R"("\u0061":)", R"("":)"});
      made += document(depth - 1) + (left > 1 ? one_of({",", ",\n"}) : "");
    }
    return made + (is_object ? "}" : "]");
  }

  std::string perhaps_damaged(std::string bytes, std::string_view others) {
    if (below(2) == 0) return bytes;
    return bytes.replace(below(bytes.size()), below(2), below(2), others[below(others.size())]);
  }

  text put(std::string const& bytes) { return memory.copy_of(bytes, below(2) * below(130)); }

  std::string parsed_by_host(std::string const& bytes) {
    text parsed;
    jitform_parse_json(memory, put(bytes), parsed);
    return std::string{view_of(parsed)};
  }

  static std::optional<std::string> value_of(result<text> const& found) {
    if (found.invalid) return "invalid";
    return found.valid ? std::optional{std::string{view_of(found.value)}} : std::nullopt;
  }

  exact_memory memory;

 private:
  std::mt19937 random_{1};  // NOLINT(bugprone-random-generator-seed): a failure must repeat.
};

TEST_F(runtime_json, a_document_gets_the_form_that_simdjson_gives_it) {
  int decided = 0;
  for (int i = 0; i < rounds && !HasFailure(); ++i) {
    std::string const bytes = perhaps_damaged(document(), "[]{},:\"\\01eu.-+ \t\x01\xC3\xA9");
    maybe<text> const quick = json::parsed_if_short(memory, put(bytes));
    if (!quick.valid) continue;
    ++decided;
    EXPECT_EQ(view_of(quick.value), parsed_by_host(bytes)) << bytes;
  }
  EXPECT_GT(decided, rounds / 2);
}

TEST_F(runtime_json, any_bytes_are_searched_and_written_as_the_host_does_it) {
  host::prepared_json_path const path{"$.a[1]"};
  known<0, 1, 'a', 0, 0, 0, ~u64{1}, 0, 0, 0, 0> const steps;
  for (int i = 0; i < rounds && !HasFailure(); ++i) {
    std::string const bytes = document();
    text const parsed = put(perhaps_damaged(parsed_by_host(bytes), {"\0\1\2\3\4\5\6\xFF", 8}));
    EXPECT_EQ(value_of(json_at(steps, &path, parsed)), value_of(json_at(&path, parsed))) << bytes;
    std::string const keys =
        perhaps_damaged(one_of({"$.a.b", "$.a", "/a/b", "/0/a", "a", "$"}), "$./[*~\\\"a");
    text found;
    json_outcome const by_host = jitform_find_json_by_text(put(keys), parsed, found);
    EXPECT_EQ(value_of(varying_json_at(parsed, put(keys))), value_of(if_found(by_host, found)))
        << bytes << keys;
    for (json_form const form :
         {json_form::json, json_form::string, json_form::scalar, json_form::pretty}) {
      text written;
      json_outcome const outcome = jitform_write_json(memory, form, parsed, written);
      EXPECT_EQ(value_of(json_write(memory, static_cast<i64>(form), parsed)),
                value_of(if_found(outcome, written)))
          << bytes;
    }
  }
}

}  // namespace
}  // namespace jitform::rt
