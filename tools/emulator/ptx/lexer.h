// Cuts PTX into words, numbers, strings and single marks.
#pragma once

#include <cctype>

#include "ptx/module.h"

namespace cuda_emulator::ptx {

class Lexer {
public:
    explicit Lexer(std::string_view text) : rest_(text) { take(); }

    // Empty at the end.
    std::string_view peek() const { return next_; }

    std::string_view take() {
        const std::string_view token = next_;
        skip_blanks();
        size_t length = rest_.empty() ? 0 : 1;
        if (rest_.starts_with('"')) length = std::min(rest_.find('"', 1), rest_.size() - 1) + 1;
        while (length != 0 && is_word(rest_[0]) && length < rest_.size()) {
            if (!is_word(rest_[length]) && rest_.substr(length, 2) != "::") break;
            length += rest_[length] == ':' ? 2 : 1;
        }
        next_ = rest_.substr(0, length);
        rest_.remove_prefix(length);
        return token;
    }

    bool accept(std::string_view token) { return next_ == token && (take(), true); }

    void expect(std::string_view token) {
        if (!accept(token))
            throw SyntaxError("`" + std::string(token) + "` is missing before `" +
                              std::string(next_) + "`");
    }

    // Some directives end with their line. This returns what follows the next token there.
    std::string_view take_line() {
        const std::string_view line = rest_.substr(0, rest_.find('\n'));
        rest_.remove_prefix(line.size());
        take();
        return line;
    }

    static bool is_word(char letter) {
        return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter < 0 ||
               std::string_view("_$%.").find(letter) != std::string_view::npos;
    }

private:
    void skip_blanks() {
        const auto skip_past = [&](std::string_view end) {
            const size_t at = rest_.find(end, 2);
            rest_.remove_prefix(at == std::string_view::npos ? rest_.size() : at + end.size());
        };
        while (!rest_.empty()) {
            if (rest_.starts_with("//")) {
                skip_past("\n");
            } else if (rest_.starts_with("/*")) {
                skip_past("*/");
            } else if (std::isspace(static_cast<unsigned char>(rest_[0])) != 0) {
                rest_.remove_prefix(1);
            } else {
                return;
            }
        }
    }

    std::string_view rest_, next_;
};

}  // namespace cuda_emulator::ptx
