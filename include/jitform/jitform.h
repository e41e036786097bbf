// jitform's C99 interface. docs/c.md is its manual.
//
// - A function that can fail returns NULL on success, or an error for the caller to free. After a
//   failure its `out` parameters hold nothing to free, and its handles are as they were.
// - Every handle has a `_free` function, which accepts NULL. No handle borrows from another, so
//   they can be freed in any order. Any number of threads may use a handle through `const`.
// - Strings are UTF-8, and end with a zero byte unless a size comes with them.
// - A `const` Arrow struct is only read during the call, and stays the caller's to release.
// - A batch is a struct array with a child for each column. Scalars are a batch of one row.
// - Options may be NULL, for the defaults.
#ifndef JITFORM_JITFORM_H
#define JITFORM_JITFORM_H

// NOLINTBEGIN(modernize-*,performance-enum-size): this is C.
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

// Arrow's specification fixes these layouts and their guards.

#ifndef ARROW_C_DATA_INTERFACE
#define ARROW_C_DATA_INTERFACE

#define ARROW_FLAG_DICTIONARY_ORDERED 1
#define ARROW_FLAG_NULLABLE 2
#define ARROW_FLAG_MAP_KEYS_SORTED 4

struct ArrowSchema {
  char const* format;
  char const* name;
  char const* metadata;
  int64_t flags;
  int64_t n_children;
  struct ArrowSchema** children;
  struct ArrowSchema* dictionary;
  void (*release)(struct ArrowSchema*);
  void* private_data;
};

struct ArrowArray {
  int64_t length;
  int64_t null_count;
  int64_t offset;
  int64_t n_buffers;
  int64_t n_children;
  void const** buffers;
  struct ArrowArray** children;
  struct ArrowArray* dictionary;
  void (*release)(struct ArrowArray*);
  void* private_data;
};
#endif

#ifndef ARROW_C_STREAM_INTERFACE
#define ARROW_C_STREAM_INTERFACE

struct ArrowArrayStream {
  int (*get_schema)(struct ArrowArrayStream*, struct ArrowSchema* out);
  int (*get_next)(struct ArrowArrayStream*, struct ArrowArray* out);
  char const* (*get_last_error)(struct ArrowArrayStream*);
  void (*release)(struct ArrowArrayStream*);
  void* private_data;
};
#endif

#ifndef ARROW_C_DEVICE_DATA_INTERFACE
#define ARROW_C_DEVICE_DATA_INTERFACE

#define ARROW_DEVICE_CPU 1
#define ARROW_DEVICE_CUDA 2
#define ARROW_DEVICE_CUDA_HOST 3
#define ARROW_DEVICE_OPENCL 4
#define ARROW_DEVICE_VULKAN 7
#define ARROW_DEVICE_METAL 8
#define ARROW_DEVICE_VPI 9
#define ARROW_DEVICE_ROCM 10
#define ARROW_DEVICE_ROCM_HOST 11
#define ARROW_DEVICE_EXT_DEV 12
#define ARROW_DEVICE_CUDA_MANAGED 13
#define ARROW_DEVICE_ONEAPI 14
#define ARROW_DEVICE_WEBGPU 15
#define ARROW_DEVICE_HEXAGON 16

typedef int32_t ArrowDeviceType;

struct ArrowDeviceArray {
  struct ArrowArray array;
  int64_t device_id;
  ArrowDeviceType device_type;
  void* sync_event;
  int64_t reserved[3];
};
#endif

#pragma GCC visibility push(default)

// ---- Errors ----

typedef struct jitform_error jitform_error;

/// A later release may add codes.
enum {
  JITFORM_ERROR_SYNTAX = 1,         ///< The text is not SQL that jitform can read.
  JITFORM_ERROR_TYPE = 2,           ///< Operands of the wrong types, or an unknown column.
  JITFORM_ERROR_UNSUPPORTED = 3,    ///< An unknown function, or SQL or Arrow that jitform lacks.
  JITFORM_ERROR_SPEC = 4,           ///< An argument is not what the function or the program takes.
  JITFORM_ERROR_OVERFLOW = 5,       ///< A row's true result does not fit its type.
  JITFORM_ERROR_INVALID_VALUE = 6,  ///< A row has no result, like `sqrt(-1)`.
  JITFORM_ERROR_COMPILE = 7,        ///< A UDF does not compile, or compiling is not allowed.
  JITFORM_ERROR_LIMIT = 8,          ///< A limit was reached, or memory ran out.
  JITFORM_ERROR_FORMAT = 9,         ///< A saved program is damaged or too new.
  JITFORM_ERROR_DEVICE = 10,        ///< A GPU, its driver or its compiler is missing or has failed.
  JITFORM_ERROR_IO = 11,            ///< A file or a source stream could not be read or written.
  JITFORM_ERROR_INTERNAL = 12,      ///< A bug in jitform.
  JITFORM_ERROR_CANCELLED = 13      ///< A stop was requested, or a timeout passed.
};

/// 0 for NULL. The strings below live as long as the error, and are empty for NULL.
int jitform_error_code(jitform_error const* error);
/// Such as "invalid_value".
char const* jitform_error_code_name(jitform_error const* error);
char const* jitform_error_message(jitform_error const* error);
/// The lowest row that failed, from 0, or -1 if the failure is not a row's.
int64_t jitform_error_row(jitform_error const* error);
/// The parts of the message, for a program to read. One that does not apply is empty or 0.
char const* jitform_error_reason(jitform_error const* error);  ///< What is wrong, without where.
char const* jitform_error_expression(
    jitform_error const* error);                              ///< What failed in a row, as SQL.
char const* jitform_error_limit(jitform_error const* error);  ///< The limit that was passed.
/// The inputs that were refused, from 0 on, and NULL after the last.
char const* jitform_error_column(jitform_error const* error, size_t index);
/// The SQL at fault, "select", "where" or "inputs", and the place in it, from 1.
char const* jitform_error_clause(jitform_error const* error);
int64_t jitform_error_line(jitform_error const* error);
int64_t jitform_error_character(jitform_error const* error);
void jitform_error_free(jitform_error* error);

// ---- Stopping ----

/// Ends the builds and runs whose options hold it, with a CANCELLED error. It cannot be reset.
typedef struct jitform_stop jitform_stop;

jitform_error* jitform_stop_new(jitform_stop** out);
/// From any thread, but not from a signal handler.
void jitform_stop_request(jitform_stop const* stop);
void jitform_stop_free(jitform_stop* stop);

// ---- Options for building ----

typedef struct jitform_options jitform_options;

/// When a program gets machine code. Until then it is interpreted, with the same results.
enum {
  JITFORM_COMPILE_EAGER = 1,  ///< The build waits up to 2 s. The default, without JITFORM_COMPILE.
  JITFORM_COMPILE_ADAPTIVE = 2,  ///< A program that proves hot is compiled in the background.
  JITFORM_COMPILE_NEVER = 3      ///< Only what cannot be interpreted, such as a UDF, is compiled.
};

/// What a program with a filter returns.
enum {
  JITFORM_FILTER_ROWS = 1,     ///< The outputs, for the rows that are kept. The default.
  JITFORM_FILTER_INDICES = 2,  ///< The same, led by each row's place in the batch, as an int64.
  JITFORM_FILTER_MASK = 3      ///< Only whether each row is kept. The program has no other output.
};

/// What a run does about a row that has no result.
enum {
  JITFORM_ON_ERROR_RAISE = 1,  ///< It fails, with the lowest such row. The default.
  JITFORM_ON_ERROR_REPORT = 2  ///< Its outputs are null, and a last one, `row_error`, says why.
};

/// What a run does with a column whose schema has its type in another layout or encoding.
enum {
  JITFORM_LAYOUTS_EXACT = 1,  ///< It is a SPEC error. The default.
  JITFORM_LAYOUTS_ANY = 2     ///< It is converted, or gets machine code if it keeps coming.
};

jitform_error* jitform_options_new(jitform_options** out);
/// "cpu", "cuda" or "hip" for this machine, or what a fleet shares, like "cpu:x86-64-v3".
/// `device` says which GPU.
jitform_error* jitform_options_set_target(jitform_options* options, char const* target, int device);
/// The most that one run uses. 0 is JITFORM_THREADS, or else the cores that the process may use.
jitform_error* jitform_options_set_threads(jitform_options* options, int threads);
jitform_error* jitform_options_set_compile(jitform_options* options, int mode);
/// Fills the cache and loads nothing, so the target may be one that this machine cannot run.
jitform_error* jitform_options_set_compile_only(jitform_options* options, bool compile_only);
jitform_error* jitform_options_set_filter(jitform_options* options, int result);
jitform_error* jitform_options_set_on_error(jitform_options* options, int action);
jitform_error* jitform_options_set_layouts(jitform_options* options, int accepted);
/// A function that a UDF for the CPU may declare `extern "C"` and call. Cast it to this type. It
/// must outlive the program, and several threads may call it at once.
jitform_error* jitform_options_add_host_function(jitform_options* options, char const* name,
                                                 void (*function)(void));
/// "nesting", "nodes", "columns", "text_bytes", "saved_bytes", "run_bytes", "compile_seconds" or
/// "compile_bytes". docs/reliability.md has their meanings and defaults.
jitform_error* jitform_options_set_limit(jitform_options* options, char const* name, double value);
/// Lets `jitform_program_load` accept a UDF, which can do all that a shared library can.
jitform_error* jitform_options_set_allow_native_code(jitform_options* options, bool allow);
/// These end the build, and do not apply to runs. NULL and INFINITY remove them.
jitform_error* jitform_options_set_stop(jitform_options* options, jitform_stop const* stop);
jitform_error* jitform_options_set_timeout(jitform_options* options, double seconds);
void jitform_options_free(jitform_options* options);

// ---- UDFs ----

/// The C++ source of a function of one row (docs/udf.md). Trust it as you would a shared library.
typedef struct jitform_udf jitform_udf;

jitform_error* jitform_udf_new(char const* source, jitform_udf** out);
/// A compiled function, for CUDA only. `language` is "ptx" or "ltoir".
jitform_error* jitform_udf_new_compiled(char const* language, void const* code, size_t bytes,
                                        jitform_udf** out);
/// The function to call. By default `transform`, or else the first that the source defines.
jitform_error* jitform_udf_set_entry(jitform_udf* udf, char const* name);
/// Arguments are `optional<T>`, outputs `optional<T>*`, and rows with nulls are passed too.
jitform_error* jitform_udf_set_null_aware(jitform_udf* udf, bool null_aware);
/// The arguments are led by `(void* user_data, cudf::size_type row)`.
jitform_error* jitform_udf_set_has_user_data(jitform_udf* udf, bool has_user_data);
/// What `#include` finds under that name.
jitform_error* jitform_udf_add_header(jitform_udf* udf, char const* name, char const* text);
void jitform_udf_free(jitform_udf* udf);

// ---- Definitions ----

/// A program's inputs, and what it computes from them: SQL, a UDF, or expressions. Nothing in it is
/// type-checked until it is inferred or built.
typedef struct jitform_definition jitform_definition;

/// Each schema is a struct of the inputs, or NULL for none. SQL calls a scalar `$name`.
jitform_error* jitform_definition_new(struct ArrowSchema const* columns,
                                      struct ArrowSchema const* scalars, jitform_definition** out);
/// The same from declarations like "a INTEGER NOT NULL, b DECIMAL(12, 2), $rate DOUBLE".
jitform_error* jitform_definition_parse(char const* inputs, jitform_definition** out);
/// A select list and a condition, in DuckDB's dialect. Either may be NULL. Safe on text from
/// anyone.
jitform_error* jitform_definition_set_sql(jitform_definition* definition, char const* select,
                                          char const* where);
/// One UDF over all inputs. It needs `jitform_definition_set_output_schema`.
jitform_error* jitform_definition_set_udf(jitform_definition* definition, jitform_udf const* udf);
/// A struct of the outputs' names, types and nullability. Results are cast to them, in order.
jitform_error* jitform_definition_set_output_schema(jitform_definition* definition,
                                                    struct ArrowSchema const* outputs);
/// A UDF that SQL and `jitform_expr_call` can call by name. `parameters` is a struct.
jitform_error* jitform_definition_add_function(jitform_definition* definition, char const* name,
                                               struct ArrowSchema const* parameters,
                                               struct ArrowSchema const* result,
                                               jitform_udf const* udf);
/// The schema that a build with these options would give, or its error. It compiles only UDFs.
jitform_error* jitform_definition_infer(jitform_definition const* definition,
                                        jitform_options const* options, struct ArrowSchema* out);
void jitform_definition_free(jitform_definition* definition);

// ---- Expressions, for a planner's tree ----

/// A node of one definition, never 0. It needs no freeing, and may be the operand of many others.
/// A node that no output or filter depends on is ignored, even if it is ill-typed.
typedef uint32_t jitform_expr;

/// A column or a scalar by its place among them.
jitform_error* jitform_expr_column(jitform_definition* definition, size_t index, jitform_expr* out);
jitform_error* jitform_expr_scalar(jitform_definition* definition, size_t index, jitform_expr* out);
/// A constant of that type, which may be a list, a struct or a map, from an array of one row.
jitform_error* jitform_expr_constant(jitform_definition* definition, struct ArrowSchema const* type,
                                     struct ArrowArray const* value, jitform_expr* out);
/// Literals as in SQL: an integer takes the other operand's type if it fits, and a string can
/// stand for a date or a number.
jitform_error* jitform_expr_null(jitform_definition* definition, jitform_expr* out);
jitform_error* jitform_expr_boolean(jitform_definition* definition, bool value, jitform_expr* out);
jitform_error* jitform_expr_integer(jitform_definition* definition, int64_t value,
                                    jitform_expr* out);
jitform_error* jitform_expr_double(jitform_definition* definition, double value, jitform_expr* out);
jitform_error* jitform_expr_string(jitform_definition* definition, char const* bytes, size_t size,
                                   jitform_expr* out);
/// A function or an operator by any name in docs/functions.md: "+", "and", "in", "case", "exp".
jitform_error* jitform_expr_call(jitform_definition* definition, char const* name,
                                 jitform_expr const* operands, size_t count, jitform_expr* out);
/// A parameter for a lambda. It gets its type from the call that the lambda is passed to.
jitform_error* jitform_expr_parameter(jitform_definition* definition, jitform_expr* out);
/// The second operand of "list_transform" or "list_filter", with the parameters (item, place), or
/// of "list_reduce", with (so_far, item, place). `place` may be left out. `body` may use any node.
jitform_error* jitform_expr_lambda(jitform_definition* definition, jitform_expr const* parameters,
                                   size_t count, jitform_expr body, jitform_expr* out);
/// With `null_on_failure` it is TRY_CAST.
jitform_error* jitform_expr_cast(jitform_definition* definition, jitform_expr operand,
                                 struct ArrowSchema const* type, bool null_on_failure,
                                 jitform_expr* out);
/// One of the results of a primitive, such as the tensor operations "reshape" and "scaled_dot".
jitform_error* jitform_expr_bind(jitform_definition* definition, char const* primitive,
                                 jitform_expr const* operands, size_t count, size_t result,
                                 jitform_expr* out);
/// The attributes of such a call: an "axis", a "shape", a "type"; or the "names" of the fields of a
/// "struct_pack", a "struct_insert" or a "struct_update".
jitform_error* jitform_expr_set_integer(jitform_definition* definition, jitform_expr call,
                                        char const* name, int64_t value);
jitform_error* jitform_expr_set_integers(jitform_definition* definition, jitform_expr call,
                                         char const* name, int64_t const* values, size_t count);
jitform_error* jitform_expr_set_string(jitform_definition* definition, jitform_expr call,
                                       char const* name, char const* value);
jitform_error* jitform_expr_set_strings(jitform_definition* definition, jitform_expr call,
                                        char const* name, char const* const* values, size_t count);
jitform_error* jitform_expr_set_type(jitform_definition* definition, jitform_expr call,
                                     char const* name, struct ArrowSchema const* value);
/// The type that the node would have as an output, or why it cannot be one.
jitform_error* jitform_expr_infer(jitform_definition const* definition, jitform_expr node,
                                  jitform_options const* options, struct ArrowSchema* out);
jitform_error* jitform_definition_add_output(jitform_definition* definition, char const* name,
                                             jitform_expr value);
/// Keeps only the rows where `condition` is true. Several are joined by AND.
jitform_error* jitform_definition_add_filter(jitform_definition* definition,
                                             jitform_expr condition);

// ---- Programs ----

/// A built transform. Its results outlive it.
typedef struct jitform_program jitform_program;

jitform_error* jitform_program_build(jitform_definition const* definition,
                                     jitform_options const* options, jitform_program** out);
/// Unless the options allow native code, it is safe on text from anyone.
jitform_error* jitform_program_load(char const* saved, size_t size, jitform_options const* options,
                                    jitform_program** out);
/// JSON for `jitform_program_load`, in that version of the format, or with 0 the newest.
jitform_error* jitform_program_save(jitform_program const* program, int version, char** out);

enum { JITFORM_EXPLAIN_SOURCE = 1, JITFORM_EXPLAIN_ASSEMBLY = 2 };
/// The graph and the plan, for people to read, and whatever else the bits of `parts` ask for.
jitform_error* jitform_program_explain(jitform_program const* program, int parts, char** out);
/// For what `jitform_program_save` and `jitform_program_explain` give.
void jitform_string_free(char* text);

/// Each is a struct.
jitform_error* jitform_program_column_schema(jitform_program const* program,
                                             struct ArrowSchema* out);
jitform_error* jitform_program_scalar_schema(jitform_program const* program,
                                             struct ArrowSchema* out);
jitform_error* jitform_program_output_schema(jitform_program const* program,
                                             struct ArrowSchema* out);
/// The program with only the columns that it reads. It needs no new machine code.
jitform_error* jitform_program_without_unused_columns(jitform_program const* program,
                                                      jitform_program** out);
/// The program with all its scalars fixed. What depends on them alone is computed here, once.
jitform_error* jitform_program_with_scalars(jitform_program const* program,
                                            struct ArrowArray const* scalars,
                                            jitform_program** out);
/// Whether runs use machine code of the program's own, and not the interpreter.
jitform_error* jitform_program_is_compiled(jitform_program const* program, bool* out);
/// Starts the compile if need be, and tells the same when it ends or `seconds` have passed.
jitform_error* jitform_program_wait_until_compiled(jitform_program const* program, double seconds,
                                                   bool* out);
void jitform_program_free(jitform_program* program);

// ---- The host's memory ----

/// Gives runs the memory for their results and their work.
typedef struct jitform_allocator jitform_allocator;

/// Memory aligned to 16 bytes or more, or NULL to refuse, which is a LIMIT error. On a GPU it is
/// for work that is queued on `stream` from now on.
typedef void* (*jitform_allocate)(void* context, size_t bytes, void* stream);
/// On a GPU, work that is already queued on `stream` may still use the memory.
typedef void (*jitform_deallocate)(void* context, void* memory, size_t bytes, void* stream);

/// Several threads may call the functions at once. `release`, unless it is NULL, is called last:
/// when the handle, the options that hold it and all that it allocated have gone.
jitform_error* jitform_allocator_new(jitform_allocate allocate, jitform_deallocate deallocate,
                                     void (*release)(void* context), void* context,
                                     jitform_allocator** out);
void jitform_allocator_free(jitform_allocator* allocator);

// ---- Options for running ----

typedef struct jitform_run_options jitform_run_options;

jitform_error* jitform_run_options_new(jitform_run_options** out);
/// Also checks offsets, views, dictionary indices and UTF-8, for data that is not trusted.
jitform_error* jitform_run_options_set_validate_contents(jitform_run_options* options,
                                                         bool validate);
/// What a UDF with user data is passed.
jitform_error* jitform_run_options_set_user_data(jitform_run_options* options, void* user_data);
/// The `cudaStream_t` or `hipStream_t` on which a GPU's work is queued.
jitform_error* jitform_run_options_set_device_stream(jitform_run_options* options, void* stream);
/// NULL restores jitform's own.
jitform_error* jitform_run_options_set_allocator(jitform_run_options* options,
                                                 jitform_allocator const* allocator);
/// Makes each run record the host memory that it takes. Such options serve one run at a time.
jitform_error* jitform_run_options_set_measure_memory(jitform_run_options* options, bool measure);
/// Of the last run that was measured: the most that it held at once, and what its result held.
int64_t jitform_run_options_peak_bytes(jitform_run_options const* options);
int64_t jitform_run_options_result_bytes(jitform_run_options const* options);
/// After either, the program stays usable. NULL and INFINITY remove them.
jitform_error* jitform_run_options_set_stop(jitform_run_options* options, jitform_stop const* stop);
jitform_error* jitform_run_options_set_timeout(jitform_run_options* options, double seconds);
/// What `now()` gives, in microseconds since 1970. By default, the system's time.
jitform_error* jitform_run_options_set_now(jitform_run_options* options, int64_t microseconds);
/// Makes `random()` and `uuid()` give the same rows in every run. They count on from `first_row`,
/// the number of rows in the batches before this one.
jitform_error* jitform_run_options_set_seed(jitform_run_options* options, uint64_t seed,
                                            int64_t first_row);
void jitform_run_options_free(jitform_run_options* options);

// ---- Running ----
//
// With a `schema`, the batch's columns are matched by name and their types are checked. With NULL,
// which is quicker, they must be those of `jitform_program_column_schema`: an array does not carry
// its type. `scalars` always follow `jitform_program_scalar_schema`, and are NULL if it is empty.

/// `out_schema` may be NULL. The result never points into the batch.
jitform_error* jitform_run(jitform_program const* program, jitform_run_options const* options,
                           struct ArrowSchema const* schema, struct ArrowArray const* batch,
                           struct ArrowArray const* scalars, struct ArrowSchema* out_schema,
                           struct ArrowArray* out);
/// Writes numbers, booleans, times and tensors into the caller's memory, and counts the rows.
/// `outputs` is a batch with no offsets whose buffers are writable, and whose children's lengths
/// are the room in them. An output that can be null needs a validity buffer.
jitform_error* jitform_run_into(jitform_program const* program, jitform_run_options const* options,
                                struct ArrowArray const* batch, struct ArrowArray const* scalars,
                                struct ArrowArray const* outputs, int64_t* out_rows);
/// For a batch on a GPU or the host. It takes the batch over, even where it fails, so the result
/// can share a column that is passed through. `scalars` are on the host.
jitform_error* jitform_run_device(jitform_program const* program,
                                  jitform_run_options const* options,
                                  struct ArrowSchema const* schema, struct ArrowDeviceArray* batch,
                                  struct ArrowArray const* scalars, struct ArrowSchema* out_schema,
                                  struct ArrowDeviceArray* out);
/// A stream that reads one batch of `source` for each of its own, and counts rows across them. It
/// takes `source` over, even where it fails. Each batch has the whole timeout.
jitform_error* jitform_run_stream(jitform_program const* program,
                                  jitform_run_options const* options,
                                  struct ArrowArrayStream* source, struct ArrowArray const* scalars,
                                  struct ArrowArrayStream* out);
/// The error that ended a result of `jitform_run_stream`, for the caller to free, or NULL.
jitform_error* jitform_stream_error(struct ArrowArrayStream const* stream);

// ---- The process ----

char const* jitform_version(void);
/// "debug", "info", "warn", "error" or "off". It starts as JITFORM_LOG says, or else off.
jitform_error* jitform_set_log_level(char const* level);

typedef void (*jitform_log_handler)(void* context, char const* level, char const* message);
/// Sends the log there, or with NULL to standard error. Several threads may call the handler at
/// once, and it must not call jitform. One that is replaced may still be finishing a message.
jitform_error* jitform_set_log_handler(jitform_log_handler handler, void* context);
/// Where compiled kernels are kept from now on, or NULL for memory only. docs/cache.md has the
/// rest.
jitform_error* jitform_set_cache_folder(char const* path);
/// Gives back now the memory that is kept only for speed.
jitform_error* jitform_release_memory(void);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif
// NOLINTEND(modernize-*,performance-enum-size)

#endif
