jitform_module(plan SOURCES plan.cpp USES types)
