jitform_module(intercept SOURCES dispatch_hooks.cpp rewrite.cpp stack.cpp USES graph)
