// An array of every layout. Each level starts a few rows into its buffers, as a slice does.
#include "columns/producer.hpp"

#include <algorithm>
#include <random>

namespace jitform::testing {
namespace {

constexpr std::int64_t skipped = 3;

class sampler {
 public:
  array_plan nullable(std::string format, std::int64_t rows) {
    std::string validity = noise((rows + skipped + 7) / 8);
    for (char& byte : validity) byte = static_cast<char>(byte | below(256));
    return {.format = std::move(format), .length = rows, .buffers = {validity}, .offset = skipped};
  }

  array_plan fixed(std::string format, std::int64_t bits, std::int64_t rows = sample_rows) {
    array_plan plan = nullable(std::move(format), rows);
    plan.buffers.emplace_back(noise(((rows + skipped) * bits + 7) / 8));
    return plan;
  }

  /// Small values of `width` bytes.
  array_plan counts(std::string format, std::size_t width, int limit) {
    array_plan plan = nullable(std::move(format), sample_rows);
    std::string& values = *plan.buffers.emplace_back("");
    for (int i = 0; i < sample_rows + skipped; ++i) append(values, below(limit), width);
    return plan;
  }

  array_plan texts(std::string format, std::size_t width, std::int64_t rows = sample_rows) {
    array_plan plan = nullable(std::move(format), rows);
    std::string offsets;
    std::string bytes = "unused";
    append(offsets, std::ssize(bytes), width);
    for (int i = 0; i < rows + skipped; ++i) append(offsets, std::ssize(bytes += word()), width);
    plan.buffers.insert(plan.buffers.end(), {offsets, bytes});
    return plan;
  }

  array_plan views(std::string format, std::int64_t rows = sample_rows) {
    array_plan plan = nullable(std::move(format), rows);
    std::string views;
    std::string data[2];
    for (int i = 0; i < rows + skipped; ++i) {
      std::string const value = word();
      if ((((*plan.buffers[0])[i / 8] >> i % 8) & 1) == 0) {
        views += noise(16);
        continue;
      }
      append(views, std::ssize(value), 4);
      if (value.size() <= 12) {
        views += value + std::string(12 - value.size(), '\0');
        continue;
      }
      views += value.substr(0, 4) + int32s({i % 2, static_cast<int>(data[i % 2].size())});
      data[i % 2] += value;
    }
    plan.buffers.insert(plan.buffers.end(), {views, data[0], data[1],
                                             int64s({std::ssize(data[0]), std::ssize(data[1])})});
    return plan;
  }

  template <class MakeItems>
  array_plan list(std::string format, std::size_t width, std::int64_t rows, MakeItems make_items) {
    array_plan plan = nullable(std::move(format), rows);
    std::string& offsets = *plan.buffers.emplace_back("");
    std::int64_t end = 2;
    for (int i = 0; i <= rows + skipped; ++i) {
      append(offsets, end += below(50) == 0 ? 150 : below(4), width);
    }
    plan.children = {make_items(end)};
    return plan;
  }

  array_plan list_view(std::string format, std::size_t width) {
    array_plan plan = counts(std::move(format), width, 20);
    plan.buffers.push_back(counts("", width, 5).buffers[1]);
    plan.children = {texts("u", 4, 25)};
    return plan;
  }

  array_plan nested(std::string format, std::int64_t rows, std::vector<array_plan> children) {
    array_plan plan = nullable(std::move(format), rows);
    plan.children = std::move(children);
    return plan;
  }

  array_plan encoded(std::string format, std::size_t width, array_plan values) {
    array_plan plan = counts(std::move(format), width, static_cast<int>(values.length));
    values.name = "";
    plan.dictionary = {std::move(values)};
    plan.flags |= ARROW_FLAG_DICTIONARY_ORDERED;
    return plan;
  }

  array_plan either(std::string format) {
    std::string codes;
    for (int i = 0; i < sample_rows + skipped; ++i) codes += below(2) == 0 ? '\5' : '\7';
    array_plan plan{std::move(format), sample_rows, {codes}};
    if (plan.format.starts_with("+ud")) plan.buffers.push_back(counts("", 4, 100).buffers[1]);
    plan.children = {fixed("i", 32, sample_rows + skipped), texts("u", 4, sample_rows + skipped)};
    plan.offset = skipped;
    return plan;
  }

 private:
  int below(int limit) { return static_cast<int>(random_() % limit); }

  std::string noise(std::int64_t bytes) {
    std::string result(bytes, '\0');
    for (char& byte : result) byte = static_cast<char>(below(256));
    return result;
  }

  std::string word() {
    std::string result = below(4) == 0 ? "é€😀" : "";
    for (int i = below(below(3) == 0 ? 60 : 8); i > 0; --i) {
      result += static_cast<char>('a' + below(26));
    }
    return result;
  }

  static void append(std::string& bytes, std::int64_t value, std::size_t width) {
    std::string low = int64s({value});
    low.resize(width);
    bytes += low;
  }

  std::mt19937 random_{1};  // NOLINT(bugprone-random-generator-seed): the same samples each run.
};

array_plan extension(array_plan storage) {
  storage.metadata = int32s({2, 20}) + "ARROW:extension:name" + int32s({4}) + "mine" +
                     int32s({24}) + "ARROW:extension:metadata" + int32s({3}) +
                     std::string{"a\0b", 3};
  return storage;
}

std::vector<array_plan> make_samples() {
  constexpr std::int64_t rows = sample_rows;
  constexpr std::int64_t below = rows + skipped;  // What a struct's children need.
  sampler make;
  std::vector<array_plan> all;
  auto const add = [&](char const* name, array_plan plan) {
    all.emplace_back(std::move(plan)).name = name;
  };
  auto const numbers = [&](std::int64_t n) { return make.fixed("i", 32, n); };
  auto const lists = [&](std::int64_t n) { return make.list("+l", 4, n, numbers); };
  auto const entries = [&](std::int64_t n) {
    return make.nested("+s", n, {make.texts("u", 4, n + skipped), numbers(n + skipped)});
  };

  add("null", {"n", rows});
  add("boolean", make.fixed("b", 1));
  add("int8", make.fixed("c", 8));
  add("int32", numbers(rows));
  add("float16", make.fixed("e", 16));
  add("float64", make.fixed("g", 64));
  add("no_nulls", {"l", rows, {std::nullopt, make.fixed("l", 64).buffers[1]}});
  add("timestamp", make.fixed("tsu:Europe/Paris", 64));
  add("interval", make.fixed("tin", 128));
  add("decimal128", make.counts("d:38,2", 16, 1000));
  add("decimal256", make.counts("d:50,2,256", 32, 1000));
  add("negative_scale", make.counts("d:5,-2,32", 4, 1000));
  add("fixed_binary", make.fixed("w:3", 24));
  add("empty_binary", make.fixed("w:0", 0));
  add("string", make.texts("u", 4));
  add("large_binary", make.texts("Z", 8));
  add("string_view", make.views("vu"));
  add("dictionary", make.encoded("C", 1, make.texts("U", 8, 200)));
  add("dictionary_of_lists", make.encoded("l", 8, lists(9)));
  add("list", lists(rows));
  add("list_of_lists", make.list("+L", 8, rows, lists));
  add("list_of_views", make.list("+l", 4, rows, [&](auto n) { return make.views("vz", n); }));
  add("map", make.list("+m", 4, rows, entries));
  all.back().flags |= ARROW_FLAG_MAP_KEYS_SORTED;
  add("list_view", make.list_view("+vl", 4));
  add("large_list_view", make.list_view("+vL", 8));
  add("fixed_list", make.nested("+w:3", rows, {make.fixed("b", 1, 3 * below)}));
  add("structure", make.nested("+s", rows, {entries(below), lists(below + 5), {"n", below}}));
  add("empty_structure", make.nested("+s", rows, {}));
  add("extension", extension(make.fixed("w:3", 24)));
  add("extension_of_views", extension(make.views("vu")));
  add("extension_of_structure", extension(entries(rows)));
  add("extension_of_dictionary", extension(make.encoded("s", 2, numbers(7))));
  add("sparse_union", make.either("+us:5,7"));
  add("dense_union", make.either("+ud:5,7"));
  add("run_ends",
      {.format = "+r",
       .length = rows,
       .children = {{"i", 4, {std::nullopt, int32s({2, 70, 71, 400})}}, make.texts("u", 4, 4)},
       .offset = skipped});
  return all;
}

}  // namespace

std::vector<array_plan> const& samples() {
  static std::vector<array_plan> const all = make_samples();
  return all;
}

array_plan sample(std::string_view name) {
  return samples().at(std::ranges::find(samples(), name, &array_plan::name) - samples().begin());
}

}  // namespace jitform::testing
