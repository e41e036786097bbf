// The C interface as programs in the field were compiled against it. Add to this file, and change
// nothing in it: a declaration that differs from the header's does not compile, and a test of the
// installation holds the library's exports to the functions here.
#include <jitform/jitform.h>

#define FROZEN(name, value) typedef char frozen_##name[(name) == (value) ? 1 : -1]

FROZEN(JITFORM_ERROR_SYNTAX, 1);
FROZEN(JITFORM_ERROR_TYPE, 2);
FROZEN(JITFORM_ERROR_UNSUPPORTED, 3);
FROZEN(JITFORM_ERROR_SPEC, 4);
FROZEN(JITFORM_ERROR_OVERFLOW, 5);
FROZEN(JITFORM_ERROR_INVALID_VALUE, 6);
FROZEN(JITFORM_ERROR_COMPILE, 7);
FROZEN(JITFORM_ERROR_LIMIT, 8);
FROZEN(JITFORM_ERROR_FORMAT, 9);
FROZEN(JITFORM_ERROR_DEVICE, 10);
FROZEN(JITFORM_ERROR_IO, 11);
FROZEN(JITFORM_ERROR_INTERNAL, 12);
FROZEN(JITFORM_ERROR_CANCELLED, 13);
FROZEN(JITFORM_COMPILE_EAGER, 1);
FROZEN(JITFORM_COMPILE_ADAPTIVE, 2);
FROZEN(JITFORM_COMPILE_NEVER, 3);
FROZEN(JITFORM_FILTER_ROWS, 1);
FROZEN(JITFORM_FILTER_INDICES, 2);
FROZEN(JITFORM_FILTER_MASK, 3);
FROZEN(JITFORM_ON_ERROR_RAISE, 1);
FROZEN(JITFORM_ON_ERROR_REPORT, 2);
FROZEN(JITFORM_LAYOUTS_EXACT, 1);
FROZEN(JITFORM_LAYOUTS_ANY, 2);
FROZEN(JITFORM_EXPLAIN_SOURCE, 1);
FROZEN(JITFORM_EXPLAIN_ASSEMBLY, 2);

typedef void* (*allocate)(void*, size_t, void*);
typedef void (*deallocate)(void*, void*, size_t, void*);
typedef void (*log_handler)(void*, char const*, char const*);

int jitform_error_code(jitform_error const*);
char const* jitform_error_code_name(jitform_error const*);
char const* jitform_error_message(jitform_error const*);
int64_t jitform_error_row(jitform_error const*);
char const* jitform_error_reason(jitform_error const*);
char const* jitform_error_expression(jitform_error const*);
char const* jitform_error_limit(jitform_error const*);
char const* jitform_error_column(jitform_error const*, size_t);
char const* jitform_error_clause(jitform_error const*);
int64_t jitform_error_line(jitform_error const*);
int64_t jitform_error_character(jitform_error const*);
void jitform_error_free(jitform_error*);
jitform_error* jitform_stop_new(jitform_stop**);
void jitform_stop_request(jitform_stop const*);
void jitform_stop_free(jitform_stop*);
jitform_error* jitform_options_new(jitform_options**);
jitform_error* jitform_options_set_target(jitform_options*, char const*, int);
jitform_error* jitform_options_set_threads(jitform_options*, int);
jitform_error* jitform_options_set_compile(jitform_options*, int);
jitform_error* jitform_options_set_compile_only(jitform_options*, bool);
jitform_error* jitform_options_set_filter(jitform_options*, int);
jitform_error* jitform_options_set_on_error(jitform_options*, int);
jitform_error* jitform_options_set_layouts(jitform_options*, int);
jitform_error* jitform_options_add_host_function(jitform_options*, char const*, void (*)(void));
jitform_error* jitform_options_set_limit(jitform_options*, char const*, double);
jitform_error* jitform_options_set_allow_native_code(jitform_options*, bool);
jitform_error* jitform_options_set_stop(jitform_options*, jitform_stop const*);
jitform_error* jitform_options_set_timeout(jitform_options*, double);
void jitform_options_free(jitform_options*);
jitform_error* jitform_udf_new(char const*, jitform_udf**);
jitform_error* jitform_udf_new_compiled(char const*, void const*, size_t, jitform_udf**);
jitform_error* jitform_udf_set_entry(jitform_udf*, char const*);
jitform_error* jitform_udf_set_null_aware(jitform_udf*, bool);
jitform_error* jitform_udf_set_has_user_data(jitform_udf*, bool);
jitform_error* jitform_udf_add_header(jitform_udf*, char const*, char const*);
void jitform_udf_free(jitform_udf*);
jitform_error* jitform_definition_new(struct ArrowSchema const*, struct ArrowSchema const*,
                                      jitform_definition**);
jitform_error* jitform_definition_parse(char const*, jitform_definition**);
jitform_error* jitform_definition_set_sql(jitform_definition*, char const*, char const*);
jitform_error* jitform_definition_set_udf(jitform_definition*, jitform_udf const*);
jitform_error* jitform_definition_set_output_schema(jitform_definition*, struct ArrowSchema const*);
jitform_error* jitform_definition_add_function(jitform_definition*, char const*,
                                               struct ArrowSchema const*, struct ArrowSchema const*,
                                               jitform_udf const*);
jitform_error* jitform_definition_infer(jitform_definition const*, jitform_options const*,
                                        struct ArrowSchema*);
void jitform_definition_free(jitform_definition*);
jitform_error* jitform_expr_column(jitform_definition*, size_t, uint32_t*);
jitform_error* jitform_expr_scalar(jitform_definition*, size_t, uint32_t*);
jitform_error* jitform_expr_constant(jitform_definition*, struct ArrowSchema const*,
                                     struct ArrowArray const*, uint32_t*);
jitform_error* jitform_expr_null(jitform_definition*, uint32_t*);
jitform_error* jitform_expr_boolean(jitform_definition*, bool, uint32_t*);
jitform_error* jitform_expr_integer(jitform_definition*, int64_t, uint32_t*);
jitform_error* jitform_expr_double(jitform_definition*, double, uint32_t*);
jitform_error* jitform_expr_string(jitform_definition*, char const*, size_t, uint32_t*);
jitform_error* jitform_expr_call(jitform_definition*, char const*, uint32_t const*, size_t,
                                 uint32_t*);
jitform_error* jitform_expr_parameter(jitform_definition*, uint32_t*);
jitform_error* jitform_expr_lambda(jitform_definition*, uint32_t const*, size_t, uint32_t,
                                   uint32_t*);
jitform_error* jitform_expr_cast(jitform_definition*, uint32_t, struct ArrowSchema const*, bool,
                                 uint32_t*);
jitform_error* jitform_expr_bind(jitform_definition*, char const*, uint32_t const*, size_t, size_t,
                                 uint32_t*);
jitform_error* jitform_expr_set_integer(jitform_definition*, uint32_t, char const*, int64_t);
jitform_error* jitform_expr_set_integers(jitform_definition*, uint32_t, char const*, int64_t const*,
                                         size_t);
jitform_error* jitform_expr_set_string(jitform_definition*, uint32_t, char const*, char const*);
jitform_error* jitform_expr_set_strings(jitform_definition*, uint32_t, char const*,
                                        char const* const*, size_t);
jitform_error* jitform_expr_set_type(jitform_definition*, uint32_t, char const*,
                                     struct ArrowSchema const*);
jitform_error* jitform_expr_infer(jitform_definition const*, uint32_t, jitform_options const*,
                                  struct ArrowSchema*);
jitform_error* jitform_definition_add_output(jitform_definition*, char const*, uint32_t);
jitform_error* jitform_definition_add_filter(jitform_definition*, uint32_t);
jitform_error* jitform_program_build(jitform_definition const*, jitform_options const*,
                                     jitform_program**);
jitform_error* jitform_program_load(char const*, size_t, jitform_options const*, jitform_program**);
jitform_error* jitform_program_save(jitform_program const*, int, char**);
jitform_error* jitform_program_explain(jitform_program const*, int, char**);
void jitform_string_free(char*);
jitform_error* jitform_program_column_schema(jitform_program const*, struct ArrowSchema*);
jitform_error* jitform_program_scalar_schema(jitform_program const*, struct ArrowSchema*);
jitform_error* jitform_program_output_schema(jitform_program const*, struct ArrowSchema*);
jitform_error* jitform_program_without_unused_columns(jitform_program const*, jitform_program**);
jitform_error* jitform_program_with_scalars(jitform_program const*, struct ArrowArray const*,
                                            jitform_program**);
jitform_error* jitform_program_is_compiled(jitform_program const*, bool*);
jitform_error* jitform_program_wait_until_compiled(jitform_program const*, double, bool*);
void jitform_program_free(jitform_program*);
jitform_error* jitform_allocator_new(allocate, deallocate, void (*)(void*), void*,
                                     jitform_allocator**);
void jitform_allocator_free(jitform_allocator*);
jitform_error* jitform_run_options_new(jitform_run_options**);
jitform_error* jitform_run_options_set_validate_contents(jitform_run_options*, bool);
jitform_error* jitform_run_options_set_user_data(jitform_run_options*, void*);
jitform_error* jitform_run_options_set_device_stream(jitform_run_options*, void*);
jitform_error* jitform_run_options_set_allocator(jitform_run_options*, jitform_allocator const*);
jitform_error* jitform_run_options_set_measure_memory(jitform_run_options*, bool);
int64_t jitform_run_options_peak_bytes(jitform_run_options const*);
int64_t jitform_run_options_result_bytes(jitform_run_options const*);
jitform_error* jitform_run_options_set_stop(jitform_run_options*, jitform_stop const*);
jitform_error* jitform_run_options_set_timeout(jitform_run_options*, double);
jitform_error* jitform_run_options_set_now(jitform_run_options*, int64_t);
jitform_error* jitform_run_options_set_seed(jitform_run_options*, uint64_t, int64_t);
void jitform_run_options_free(jitform_run_options*);
jitform_error* jitform_run(jitform_program const*, jitform_run_options const*,
                           struct ArrowSchema const*, struct ArrowArray const*,
                           struct ArrowArray const*, struct ArrowSchema*, struct ArrowArray*);
jitform_error* jitform_run_into(jitform_program const*, jitform_run_options const*,
                                struct ArrowArray const*, struct ArrowArray const*,
                                struct ArrowArray const*, int64_t*);
jitform_error* jitform_run_device(jitform_program const*, jitform_run_options const*,
                                  struct ArrowSchema const*, struct ArrowDeviceArray*,
                                  struct ArrowArray const*, struct ArrowSchema*,
                                  struct ArrowDeviceArray*);
jitform_error* jitform_run_stream(jitform_program const*, jitform_run_options const*,
                                  struct ArrowArrayStream*, struct ArrowArray const*,
                                  struct ArrowArrayStream*);
jitform_error* jitform_stream_error(struct ArrowArrayStream const*);
char const* jitform_version(void);
jitform_error* jitform_set_log_level(char const*);
jitform_error* jitform_set_log_handler(log_handler, void*);
jitform_error* jitform_set_cache_folder(char const*);
jitform_error* jitform_release_memory(void);
