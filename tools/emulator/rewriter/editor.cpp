#include "editor.h"

#include <algorithm>

namespace rewriter {

std::string line_marker(const Token& token) {
    return "\n# " + std::to_string(token.line) + " \"" + std::string(token.file) + "\"\n";
}

Editor::Editor(std::string_view source)
    : source_(source), tokens_(lex(source)), partners_(tokens_.size(), none) {
    constexpr std::string_view openers = "([{", closers = ")]}";
    std::vector<size_t> open;
    for (size_t i = 0; i < size(); ++i) {
        const char c = tokens_[i].text[0];
        if (openers.find(c) != std::string_view::npos) open.push_back(i);
        if (!open.empty() && closers.find(c) == openers.find(tokens_[open.back()].text[0])) {
            partners_[i] = open.back();
            partners_[open.back()] = i;
            open.pop_back();
        }
    }
}

bool Editor::is_any(size_t i, std::initializer_list<std::string_view> texts) const {
    return std::find(texts.begin(), texts.end(), (*this)[i]) != texts.end();
}

size_t Editor::next(size_t i) const { return (is_any(i, {"(", "[", "{"}) ? partner(i) : i) + 1; }

size_t Editor::scope_end(size_t i) const {
    while (i < size() && (*this)[i] != "}") i = next(i);
    return i;
}

size_t Editor::angle_partner(size_t i) const {
    const std::string_view mine = (*this)[i];
    const bool forward = mine == "<";
    for (int depth = 0; i < size() && !is_any(i, {";", "{", "}"}); i = forward ? i + 1 : i - 1) {
        if (is_any(i, {"(", ")", "[", "]"})) {
            if ((partner(i) > i) != forward) break;
            i = partner(i);
        } else if (is_any(i, {"<", ">"})) {
            depth += (*this)[i] == mine ? 1 : -1;
            if (depth == 0) return i;
        }
    }
    return none;
}

std::string Editor::join(size_t begin, size_t end) const {
    std::string text;
    for (size_t i = begin; i < std::min(end, size()); ++i) {
        const bool touching = i == begin || tokens_[i - 1].text.end() == tokens_[i].text.begin();
        text += touching ? "" : " ";
        text += tokens_[i].text;
    }
    std::replace(text.begin(), text.end(), '\n', ' ');
    return text;
}

void Editor::replace(size_t i, std::string text) {
    edits_[i].text = std::move(text);
    edits_[i].replaced = true;
}

void Editor::erase(size_t begin, size_t end) {
    // Spaces keep the columns in the compiler's messages right.
    for (size_t i = begin; i < std::min(end, size()); ++i)
        replace(i, std::string(tokens_[i].text.size(), ' '));
}

bool Editor::replaced(size_t i) const {
    const auto edit = edits_.find(i);
    return edit != edits_.end() && edit->second.replaced;
}

void Editor::fail(size_t i, const std::string& message) {
    const Token& token = tokens_[i];
    std::string error =
        std::string(token.file) + ":" + std::to_string(token.line) + ": error: " + message;
    if (errors_.empty() || errors_.back() != error) errors_.push_back(std::move(error));
}

Result Editor::finish() const {
    Result result{"", errors_};
    size_t copied = 0;
    for (const auto& [i, edit] : edits_) {
        if (i >= size()) break;
        const std::string_view old = tokens_[i].text;
        const size_t begin = old.data() - source_.data();
        result.source += source_.substr(copied, begin - copied);
        result.source += edit.before;
        result.source += edit.replaced ? edit.text : old;
        if (edit.replaced) result.source.append(std::count(old.begin(), old.end(), '\n'), '\n');
        result.source += edit.after;
        copied = begin + old.size();
    }
    result.source += source_.substr(copied);
    return result;
}

}  // namespace rewriter
