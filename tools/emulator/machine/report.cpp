#include "machine/report.h"

#include <cerrno>
#include <cstdio>
#include <cstring>

#include "emulator/inspect.h"

namespace cuda_emulator {

extern const char lessons_by_topic[];  // " memory=01 blocks=02 "

namespace {

struct Printed {
    std::string kind, place;
    bool is_error;
    size_t count, count_shown;
};
EMULATOR_STATE std::vector<Printed> printed;

std::string line(const std::string& where, const char* level, const std::string& message) {
    return (where.empty() ? program_invocation_short_name : where) + ": " + level + ": " + message +
           "\n";
}

void print(const std::string& lines) {
    std::fflush(stdout);
    std::fputs(lines.c_str(), stderr);
}

std::string with_lessons(std::string advice) {
    const std::string lessons = lessons_by_topic;
    for (size_t at = 0; (at = advice.find(" @", at)) != std::string::npos;) {
        const size_t length = std::strspn(&advice[at + 2], "abcdefghijklmnopqrstuvwxyz");
        const size_t entry = lessons.find(" " + advice.substr(at + 2, length) + "=");
        const size_t number = entry + length + 2;
        advice.replace(
            at, length + 2,
            entry == std::string::npos
                ? ""
                : " (lesson " + lessons.substr(number, lessons.find(' ', number) - number) + ")");
    }
    return advice;
}

void diagnose(const Report& report, bool is_error) {
    if (settings().quiet) return;
    const std::string& where = place(report.site);
    for (Printed& earlier : printed) {
        if (earlier.kind == report.kind && earlier.place == where && earlier.is_error == is_error) {
            earlier.count += report.count;
            return;
        }
    }
    const char* level = is_error ? "error" : "warning";
    std::string lines = line(where, level, report.text + " [" + report.kind + "]");
    for (const Note& note : report.notes) {
        if (!place(note.site).empty())
            lines += line(place(note.site), "note", with_lessons(note.text));
    }
    const std::string count =
        report.count > 1 ? line(where, "note", text("this happened %zu times", report.count)) : "";
    print(lines + count);
    printed.push_back({report.kind, where, is_error, report.count, report.count});
    const char* name = settings().diagnoses_file;
    if (FILE* file = name != nullptr ? std::fopen(name, "a") : nullptr) {
        std::fprintf(file, R"({"kind":"%s","level":"%s","place":%s,"text":%s,"count":%s}%c)",
                     report.kind, level, json_string(where).c_str(), json_string(lines).c_str(),
                     json_string(count).c_str(), '\n');
        std::fclose(file);
    }
}

}  // namespace

std::string json_string(const std::string& plain) {
    std::string quoted = "\"";
    for (const unsigned char letter : plain)
        quoted += letter < ' ' || letter == '"' || letter == '\\' ? text("\\u%04x", letter)
                                                                  : text("%c", letter);
    return quoted + '"';
}

void error(const Report& report) { diagnose(report, true); }
void warning(const Report& report) { diagnose(report, false); }

void remark(const Note& note) {
    if (!settings().quiet) print(line(place(note.site), "note", note.text));
}

bool any_error() {
    const Locked locked;
    for (const Printed& earlier : printed) {
        if (earlier.is_error) return true;
    }
    return false;
}

void report_repeats() {
    for (const Printed& earlier : printed) {
        if (earlier.count == earlier.count_shown) continue;
        print(line(
            earlier.place, "note",
            text("the %s here happened %zu times in all", earlier.kind.c_str(), earlier.count)));
    }
}

}  // namespace cuda_emulator
