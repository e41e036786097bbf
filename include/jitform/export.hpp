// Marks what libjitform exports. Everything else in it is hidden.
#pragma once

#define JITFORM_API __attribute__((visibility("default")))
