// Hairpin's handles and statuses, as C++ likes them.

#pragma once

#include <hairpin.h>

#include <QtGlobal>
#include <memory>

// Shared by the GUI thread and the render thread, which may both call it.
using Engine = std::shared_ptr<hairpin_engine>;

inline void check(hairpin_status status) {
    if (status != HAIRPIN_OK) qFatal("Hairpin: %s", hairpin_last_error());
}
