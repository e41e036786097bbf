jitform_module(plan
  SOURCES
    calls.cpp category_orders.cpp facts.cpp filter_stages.cpp fusion.cpp gpu_loops.cpp guards.cpp kernel_builder.cpp loads.cpp lower_product.cpp
    decoded_inputs.cpp
    lowering.cpp machine_type.cpp outputs.cpp plain_strings.cpp plan.cpp planner.cpp regions.cpp reporting.cpp
    nested/input_parts.cpp nested/item_loop.cpp nested/loop_shape.cpp nested/loops.cpp nested/split.cpp
    row_kernel.cpp
    schedule.cpp slots.cpp stores.cpp tensor_index.cpp tensor_kernel.cpp text_heads.cpp udf_places.cpp
  USES graph)
