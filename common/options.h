// Reads a lesson's options. Every lesson takes --n, the number of elements.
#pragma once

#include <algorithm>
#include <charconv>
#include <cstdio>
#include <cstdlib>
#include <optional>
#include <string>
#include <vector>

// What a program takes if it is given no options. A lesson's are in its lesson.ini.
#ifndef DEFAULT_OPTIONS
#define DEFAULT_OPTIONS
#endif

inline bool is_digits(const std::string& text) {
    return !text.empty() && text.find_first_not_of("0123456789") == std::string::npos;
}

// Removes the marks of 1,000,000 or 1_000_000. One out of place stays, so 1,5 never becomes 15.
inline std::string without_separators(std::string text) {
    for (size_t digits = 3; digits + 1 < text.size(); digits += 3) {
        const size_t place = text.size() - digits - 1;
        if (text[place] == ',' || text[place] == '_') text.erase(place, 1);
    }
    return text;
}

// Writes 2.5e6 as 2500000. Text that is no whole number in that form comes back as it was.
inline std::string without_exponent(const std::string& text) {
    const size_t e = text.find_first_of("eE");
    if (e == std::string::npos) return text;
    const size_t point = std::min(text.find('.'), e);
    std::string decimals = point < e ? text.substr(point + 1, e - point - 1) : "";
    const std::string exponent = text.substr(text[e + 1] == '+' ? e + 2 : e + 1);
    if (point == 0 || !is_digits(exponent) || exponent.size() > 2) return text;
    const size_t places = std::stoul(exponent);
    if (decimals.size() > places) return text;
    decimals.resize(places, '0');
    return text.substr(0, point) + decimals;
}

// The positive whole number that `text` spells, if it spells one that fits in 64 bits.
inline std::optional<size_t> parse_count(const std::string& text) {
    const std::string digits = without_exponent(without_separators(text));
    size_t count = 0;  // from_chars leaves this alone when the number is too large.
    if (is_digits(digits)) std::from_chars(digits.data(), digits.data() + digits.size(), count);
    if (count == 0) return std::nullopt;
    return count;
}

struct Option {
    std::string name;
    size_t* value;  // It holds the default at first.
};

inline void apply_options(const std::vector<std::string>& words,
                          const std::vector<Option>& options) {
    std::string names;
    for (const Option& option : options) names += (names.empty() ? "" : " and ") + option.name;
    for (size_t i = 0; i < words.size(); i++) {
        const std::string& word = words[i];
        const std::string name = word.substr(0, word.find('='));
        const auto option = std::ranges::find(options, name, &Option::name);
        if (option == options.end()) {
            std::fprintf(stderr, "error: unknown argument '%s'; this program takes only %s\n",
                         word.c_str(), names.c_str());
            std::exit(2);
        }
        const std::string value = word != name         ? word.substr(name.size() + 1)
                                  : ++i < words.size() ? words[i]
                                                       : "";
        const std::optional<size_t> count = parse_count(value);
        if (!count) {
            std::fprintf(stderr,
                         "error: %s takes a positive whole number that fits in 64 bits, such as "
                         "1000000 or 1e6, not '%s'\n",
                         name.c_str(), value.c_str());
            std::exit(2);
        }
        *option->value = *count;
    }
}

// Sets the values that the command line gives. Wrong usage ends the program with status 2.
inline void read_options(int argc, char** argv, const std::vector<Option>& options) {
    const std::vector<std::string> given(argv + 1, argv + argc), usual{DEFAULT_OPTIONS};
    const bool wants_help =
        std::ranges::count(given, "--help") + std::ranges::count(given, "-h") > 0;
    apply_options(given.empty() || wants_help ? usual : given, options);
    if (!wants_help) return;
    std::printf("usage: %s", argv[0]);
    for (const Option& option : options)
        std::printf(" [%s NUMBER, by default %zu]", option.name.c_str(), *option.value);
    std::puts("");
    std::exit(0);
}

// The value of --n, or `n` if there is none.
inline size_t size_option(int argc, char** argv, size_t n) {
    read_options(argc, argv, {{"--n", &n}});
    return n;
}
