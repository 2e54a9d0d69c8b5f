// Refuses, by name, what would change Hadoop's result and gpumr cannot do.
#pragma once

#include <string_view>

#include "gpumr/host/streaming/properties.hpp"

namespace gpumr::streaming {

inline constexpr const char* kArchiveAdvice =
    "archives are not supported; unpack it, and ship the folder with -files FOLDER#NAME";

// Throws UsageError. A property that is neither refused here nor read by the job only tunes Hadoop,
// or is the user's own.
void refuse_unsupported(const Properties& properties);

// Whether the name is this class of Hadoop's, in either of its APIs or with no package.
bool is_hadoop_class(std::string_view name, std::string_view simple_name);
// Whether a command looks like package.name.Class.
bool looks_like_java_class(std::string_view command);

}  // namespace gpumr::streaming
