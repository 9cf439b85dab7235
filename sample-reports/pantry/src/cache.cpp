#include "pantry/cache.h"

#include <string>

// The caches that most programs want are compiled once, here.
template class pantry::Cache<std::string, int>;
template class pantry::Cache<int, std::string>;
