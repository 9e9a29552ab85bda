// Splits C++ source into tokens. Comments, white space and directives lie between tokens.
#pragma once

#include <string_view>
#include <vector>

namespace rewriter {

struct Token {
    enum Kind { Identifier, Literal, Punctuation };
    Kind kind;
    std::string_view text;  // Points into the source. Punctuation is one character, `::` or `->`.
    std::string_view file;  // From the last line marker; escaped as it is there.
    unsigned line;
};

std::vector<Token> lex(std::string_view source);

}  // namespace rewriter
