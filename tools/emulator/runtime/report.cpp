#include "report.h"

#include <cerrno>
#include <cstdio>

#include "emulator/trace.h"

namespace cuda_emulator {
namespace {

struct Printed {
    Diagnosis diagnosis;
    std::string place;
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

void diagnose(const Report& report, bool is_error) {
    if (settings().quiet) return;
    const std::string& where = place(report.site);
    for (Printed& earlier : printed) {
        if (earlier.diagnosis.kind == report.kind && earlier.place == where &&
            earlier.diagnosis.error == is_error) {
            earlier.count += report.count;
            return;
        }
    }
    std::string lines =
        line(where, is_error ? "error" : "warning", report.text + " [" + report.kind + "]");
    for (const Note& note : report.notes) {
        if (!place(note.site).empty()) lines += line(place(note.site), "note", note.text);
    }
    if (report.count > 1)
        lines += line(where, "note", text("this happened %zu times", report.count));
    print(lines);
    printed.push_back({{report.kind, is_error, lines}, where, report.count, report.count});
}

}  // namespace

void error(const Report& report) { diagnose(report, true); }
void warning(const Report& report) { diagnose(report, false); }

void remark(const Note& note) {
    if (!settings().quiet) print(line(place(note.site), "note", note.text));
}

bool any_error() {
    for (const Printed& earlier : printed) {
        if (earlier.diagnosis.error) return true;
    }
    return false;
}

void report_repeats() {
    for (const Printed& earlier : printed) {
        if (earlier.count == earlier.count_shown) continue;
        print(line(earlier.place, "note",
                   text("the %s here happened %zu times in all", earlier.diagnosis.kind.c_str(),
                        earlier.count)));
    }
}

std::vector<Diagnosis> diagnoses() {
    const Locked locked;
    std::vector<Diagnosis> all;
    all.reserve(printed.size());
    for (const Printed& earlier : printed) all.push_back(earlier.diagnosis);
    return all;
}

}  // namespace cuda_emulator
