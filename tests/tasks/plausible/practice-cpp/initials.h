#pragma once

#include <cctype>
#include <string>

inline std::string initials(const std::string& name) {
    std::string letters;
    for (unsigned char letter : name) {
        if (std::isupper(letter)) letters += letter;
    }
    return letters;
}
