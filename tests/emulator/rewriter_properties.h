// What must hold of the rewriter for any input at all. The seeded tests and the fuzzer share it.
#pragma once

#include <algorithm>
#include <string>

#include "rewriter/editor.h"
#include "rewriter/rewriter.h"

inline auto count(std::string_view text, char c) { return std::count(text.begin(), text.end(), c); }

// Returns the property that `source` breaks, or "".
inline std::string broken_property(std::string_view source) {
    const char* last_end = source.data();
    for (const rewriter::Token& token : rewriter::lex(source)) {
        if (token.text.empty() || token.text.data() < last_end) return "tokens are in order";
        last_end = token.text.data() + token.text.size();
    }
    if (last_end > source.data() + source.size()) return "tokens lie in the source";

    const std::string output = rewriter::rewrite(source).source;
    if (count(output, '\n') != count(source, '\n')) return "lines keep their numbers";
    const bool plain = source.find("__") == std::string::npos && count(source, '<') < 3;
    return plain && output != source ? "plain C++ is left alone" : "";
}
