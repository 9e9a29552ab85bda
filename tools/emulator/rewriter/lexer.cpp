// Splits C++ source into tokens.
#include <algorithm>

#include "editor.h"

namespace rewriter {
namespace {

bool is_digit(char c) { return c >= '0' && c <= '9'; }

bool is_word(char c) {
    return is_digit(c) || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' ||
           c == '$' || static_cast<unsigned char>(c) >= 0x80;
}

class Lexer {
public:
    explicit Lexer(std::string_view source) : source_(source) {}

    std::vector<Token> run() {
        std::vector<Token> tokens;
        bool line_start = true;
        while (at_ < source_.size()) {
            const size_t begin = at_;
            const char c = peek();
            if (c == '\n') line_start = true;
            if (static_cast<unsigned char>(c) <= ' ') {
                ++at_;
            } else if (c == '/' && peek(1) == '/') {
                skip_line();
            } else if (c == '/' && peek(1) == '*') {
                skip_past("*/", at_ + 2);
            } else if (c == '#' && line_start) {
                directive();
            } else {
                const Token::Kind kind = token();
                tokens.push_back({kind, source_.substr(begin, at_ - begin), file_, line_, system_});
                line_start = false;
            }
            line_ += std::count(source_.begin() + begin, source_.begin() + at_, '\n');
        }
        return tokens;
    }

private:
    char peek(size_t ahead = 0) const {
        return at_ + ahead < source_.size() ? source_[at_ + ahead] : '\0';
    }

    void skip_past(std::string_view end, size_t from) {
        const size_t found = source_.find(end, from);
        at_ = found == std::string_view::npos ? source_.size() : found + end.size();
    }

    // Stops on the newline that ends the logical line.
    void skip_line() {
        while (at_ < source_.size() && (peek() != '\n' || source_[at_ - 1] == '\\')) ++at_;
    }

    // A line marker, `# 12 "file.cu"`, names the line after it.
    void directive() {
        ++at_;
        while (peek() == ' ') ++at_;
        if (is_digit(peek())) {
            unsigned number = 0;
            for (; is_digit(peek()); ++at_) number = number * 10 + (peek() - '0');
            line_ = number - 1;
            if (peek() == ' ' && peek(1) == '"') {
                const size_t begin = ++at_;
                quoted();
                if (at_ - begin >= 2) file_ = source_.substr(begin + 1, at_ - begin - 2);
                system_ =
                    source_.substr(at_, source_.find('\n', at_) - at_).find('3') != source_.npos;
            }
        }
        skip_line();
    }

    // An unclosed literal ends with its line.
    void quoted() {
        const char quote = source_[at_++];
        while (at_ < source_.size() && peek() != '\n') {
            const char c = source_[at_++];
            if (c == quote) return;
            if (c == '\\' && at_ < source_.size()) ++at_;
        }
    }

    void raw_string() {
        const size_t open = std::min(source_.find('(', at_), source_.size());
        const std::string_view delimiter = source_.substr(at_ + 1, open - at_ - 1);
        for (at_ = open; at_ < source_.size();) {
            skip_past(")", at_);
            if (source_.substr(at_).starts_with(delimiter) && peek(delimiter.size()) == '"') {
                at_ += delimiter.size() + 1;
                return;
            }
        }
    }

    void number() {
        while (true) {
            const char c = source_[at_++];
            const bool exponent = c == 'e' || c == 'E' || c == 'p' || c == 'P';
            const bool sign = exponent && (peek() == '+' || peek() == '-');
            const bool separator = peek() == '\'' && is_word(peek(1));
            if (!is_word(peek()) && peek() != '.' && !sign && !separator) return;
        }
    }

    Token::Kind token() {
        const size_t begin = at_;
        const char c = peek();
        if (is_digit(c) || (c == '.' && is_digit(peek(1)))) {
            number();
            return Token::Literal;
        }
        if (c == '"' || c == '\'') {
            quoted();
            return Token::Literal;
        }
        if (!is_word(c)) {
            at_ += (c == ':' && peek(1) == ':') || (c == '-' && peek(1) == '>') ? 2 : 1;
            return Token::Punctuation;
        }
        while (is_word(peek())) ++at_;
        const std::string_view word = source_.substr(begin, at_ - begin);
        if (peek() == '"' &&
            (word == "R" || word == "LR" || word == "uR" || word == "UR" || word == "u8R")) {
            raw_string();
            return Token::Literal;
        }
        return Token::Identifier;
    }

    std::string_view source_;
    std::string_view file_ = "<input>";
    size_t at_ = 0;
    unsigned line_ = 1;
    bool system_ = false;
};

}  // namespace

std::vector<Token> lex(std::string_view source) { return Lexer(source).run(); }

}  // namespace rewriter
