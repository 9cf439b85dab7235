#include <cassert>

#include "pantry/size.h"

int main() {
    assert(pantry::parse_size("512") == 512u);
    assert(pantry::parse_size("64k") == 65536u);
    assert(!pantry::parse_size("lots"));
    assert(!pantry::parse_size("3x"));
    assert(pantry::format_size(3 << 20) == "3M");
}
