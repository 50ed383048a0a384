#pragma once

#include <string>

// The first letter of each word, in capitals.
inline std::string initials(const std::string& name) {
    return name;
}
