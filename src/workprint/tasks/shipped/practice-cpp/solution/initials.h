#pragma once

#include <cctype>
#include <sstream>
#include <string>

// The first letter of each word, in capitals.
inline std::string initials(const std::string& name) {
    std::istringstream words(name);
    std::string letters;
    for (std::string word; words >> word;) {
        letters += static_cast<char>(std::toupper(static_cast<unsigned char>(word[0])));
    }
    return letters;
}
