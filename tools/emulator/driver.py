"""Compiles and links .cu files for the emulator: preprocess, rewrite, compile with hooks, link."""

import argparse
import contextlib
import hashlib
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

sys.path.insert(0, os.path.dirname(__file__))
import twins

INCLUDE = Path(__file__).resolve().parent / "include"
LANGUAGE = ["-std=gnu++20", "-Og", "-fsigned-char", "-Wno-narrowing", "-pthread", "-fopenmp"]
# About what nvcc warns of. C++20 frowns on some things that are usual in CUDA, such as `volatile`.
WARNINGS = [
    *(f"-W{name}" for name in ("format", "uninitialized", "unused-variable", "unused-value")),
    *(
        f"-W{name}"
        for name in ("unused-but-set-variable", "parentheses", "sizeof-pointer-memaccess")
    ),
    *(f"-Wno-{name}" for name in ("volatile", "deprecated", "register", "attributes", "tsan")),
    *(
        f"-Wno-{name}"
        for name in ("deprecated-enum-enum-conversion", "deprecated-enum-float-conversion")
    ),
    *(f"-Wno-{name}" for name in ("subobject-linkage", "stringop-overflow", "stringop-overread")),
]
# The sanitizers make g++ call a hook before each load and store. Their own libraries are never
# linked: the emulator supplies the hooks. -Og keeps every access, and keeps it on its line.
INSTRUMENT = [
    "-gdwarf-4",  # With version 5, addr2line 2.40 can name the wrong file.
    "-g1",
    "-fsanitize=thread,alignment,bounds,object-size,shift-exponent,float-cast-overflow",
    "-fsanitize=integer-divide-by-zero",  # An arm64 would give 0 and go on.
    "-fcheck-new",
    "-U__SANITIZE_THREAD__",
    "-U_FORTIFY_SOURCE",
    "--param=tsan-instrument-func-entry-exit=0",
    "--param=tsan-distinguish-volatile=1",
    "-ffp-contract=off",
    "-fno-strict-aliasing",
    "-fno-section-anchors",
    "-fstack-clash-protection",
    *(f"-fno-builtin-{name}" for name in ("printf", "memcpy", "memmove", "memset", "memcmp")),
]
# For the twins of the host's loops.
OPTIMISE = [
    "-O3",
    "-gdwarf-4",
    "-g1",
    "-ffp-contract=off",
    "-fno-section-anchors",  # twins.py must see each variable by its own name.
    "-w",
    "-U_FORTIFY_SOURCE",
    "-DCUDA_EMULATOR_TWINS",
]
CLOCKS = rb"chrono|clock|gettimeofday|omp_get_wtime|timespec_get|cudaEventElapsedTime"
LIBRARY = (
    rb"(?:thrust/|cub/|cuda/(?:std/|[a-z_]+\b(?!\.))|nvtx|nvToolsExt|cooperative_groups/memcpy|mma\.h"
    rb"|cuda_(?:fp[468]|bf16|gl_interop|pipeline|texture_types)|cublas(?:_v2|Lt)?\.h|cutlass/"
    rb"|(?:cufft|curand|curand_kernel|cusparse|cusolver\w+|cudnn|cuComplex|nccl|npp|nvrtc|nvml)\.h)"
)
SLIPS = {
    r"invalid operands of types .void ?\(.*operator<<": (
        "a launch has three brackets on each side: kernel<<<blocks, threads>>>(arguments)"
    ),
    r"macro .* passed \d+ arguments.*\n.*<<<": (
        "a launch returns nothing to check; check cudaGetLastError() on the next line"
    ),
    r"no matching function for call to .cudaMalloc\w*\([^*,]*\*&?,": (
        "pass the address of the pointer, with `&`: cudaMalloc(&pointer, bytes)"
    ),
    r"call of overloaded .(min|max)\(.* is ambiguous": (
        "CUDA has no min or max for this pair of types; cast one value to the other's type"
    ),
    r"no matching function for call to .atomic": (
        "each atomic exists for a few types only: all for int and unsigned, most for unsigned long "
        "long (which size_t is not), and for float just atomicAdd and atomicExch"
    ),
    r".*(cuda_emulator::Configuration|to .dim3.|from .cudaStream_t.* to .size_t)": (
        "the values in <<<...>>> are blocks, threads, bytes of shared memory and a stream"
    ),
}


class BuildError(Exception):
    """A step failed. The message is what it printed."""


def explained(message: str) -> str:
    """Adds a note to the first error that is a well-known slip."""
    for pattern, advice in SLIPS.items():
        if slip := re.search(rf"(?m)^(.*?:\d+)(?::\d+)?: error: {pattern}.*\n(?: .*\n)*", message):
            return f"{message[: slip.end()]}{slip[1]}: note: {advice}\n"
    return message


def without_false_columns(message: str, compiled: bytes) -> str:
    """g++ counts columns in the rewritten text, and draws its caret under the original line."""

    def checked(found: re.Match[str]) -> str:
        place, column, words, line = found.groups()
        is_true = int(column) <= len(line) + 1 and f"\n{line[: int(column)]}".encode() in compiled
        return found[0] if is_true else f"{place}{words}{line}\n"

    return re.sub(r"(?m)^(\S.*?:\d+):(\d+)(: .*\n *\d+ \| )(.*)\n(?: +\|.*\n)*", checked, message)


def run(command: list[str], given: bytes = b"") -> bytes:
    """Returns a step's output."""
    try:
        done = subprocess.run(command, input=given, capture_output=True, check=False)
    except OSError as error:
        raise BuildError(f"cannot run {command[0]}: {error.strerror}\n") from error
    # Kernels become lambdas, which is of no help to the reader of a message.
    message = re.sub(r"(?m)^.*: In lambda function:\n", "", done.stderr.decode(errors="replace"))
    message = without_false_columns(message, given) if given else message
    if done.returncode != 0:
        raise BuildError(
            explained(message) or f"{command[0]} ended with status {done.returncode}\n"
        )
    sys.stderr.write(message)
    return done.stdout


def refuse_libraries(preprocess: list[str]) -> None:
    """Names the first #include of a CUDA library, whether or not the toolkit has that header."""
    listing = subprocess.run([*preprocess, "-dI"], capture_output=True, check=False).stdout
    file, number = b"", 0
    for line in listing.splitlines():
        number += 1
        if marker := re.match(rb'# (\d+) "(.*)"', line):
            file, number = marker[2], int(marker[1]) - 1
        elif header := re.match(rb'#include [<"](' + LIBRARY + rb'[^>"]*)', line):
            raise BuildError(
                f"{os.fsdecode(file)}:{number}: error: the emulator does not support CUDA "
                f"libraries ({os.fsdecode(header[1])}); this program needs a GPU\n"
            )


def mentions(pattern: bytes, files: list[bytes]) -> bool:
    names = {os.fsdecode(name) for name in files if not name.startswith((b"/usr/", b"<"))}
    own = (Path(name) for name in names if os.path.isfile(name))
    return any(
        re.search(pattern, file.read_bytes())
        for file in own
        if INCLUDE not in file.resolve().parents
    )


def assemble(both: tuple[str, str], output: str, compiler: list[str]) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        parts = [f"{scratch}/{index}.o" for index in range(len(both))]
        for assembly, part in zip(both, parts, strict=True):
            run([*compiler, "-c", "-x", "assembler", "-", "-o", part], assembly.encode("latin-1"))
        run([*compiler, "-r", "-nostdlib", *parts, "-o", output])


def compile_file(source: str, output: str, options: argparse.Namespace, flags: list[str]) -> None:
    """Makes one object file. The rewriter sees macros expanded and headers included."""
    # g++ takes NAME.gch from the build folder in place of the header NAME, where that fits. The
    # last of two flags wins, so ours come after those that were given.
    compiler = [*options.compiler, *flags, *LANGUAGE, *(WARNINGS if options.warn else ["-w"])]
    compiler += [f"-isystem{options.parts}", f"-isystem{INCLUDE}"]
    depends = [
        "-MMD" if options.MMD else "-MD",
        "-MF",
        options.depfile,
        "-MQ",
        options.target or options.output,
    ]
    depends = depends if options.depfile else []
    if options.unchecked:
        run([*compiler, *depends, "-c", "-x", "c++", source, "-o", output])
        return None
    checked = [*compiler, *INSTRUMENT, *(["-g0"] if options.no_lines else [])]
    optimised = [*compiler, *OPTIMISE]
    if options.precompile:
        run(
            [
                *(optimised if options.timed else checked),
                *depends,
                "-x",
                "c++-header",
                source,
                "-o",
                output,
            ]
        )
        return None
    is_cuda = options.x == "cu" or source.endswith(".cu")
    preprocess = ["-include", options.prelude] if is_cuda else ["-include", "emulator/marks.h"]
    preprocess += ["-fpch-preprocess", "-E", "-x", "c++", source]
    try:
        expanded = run([*checked, *preprocess, *depends])
    except BuildError:
        refuse_libraries([*checked, *preprocess])
        raise
    files = [os.fsencode(source), *re.findall(rb'\n# 1 "(.*)" 1', expanded)]
    if any(re.search(LIBRARY, name) for name in files[1:]):
        refuse_libraries([*checked, *preprocess])

    def translate(line: list[str], text: bytes, *, device_pass: bool, timed: bool) -> bytes:
        if device_pass:
            text += b"\0" + run([*line, *preprocess, "-D__CUDA_ARCH__=900", "-w"])
        if is_cuda or timed:
            text = run([str(options.parts / "rewriter"), *["twins"] * timed], text)
        result = ["-S", "-o", "-"] if timed else ["-c", "-o", output]
        return run([*line, "-x", "c++-cpp-output", "-", *result], text)

    # Either extra may fail on a right program, as for inline PTX. The plain way has the last word.
    device_pass = is_cuda and mentions(b"__CUDA_ARCH__", files)
    if options.timed and (not is_cuda or mentions(CLOCKS, files)):
        if (INCLUDE / f"plain_{options.prelude}").exists():
            optimised += ["-include", f"plain_{options.prelude}"]
        with contextlib.suppress(BuildError), ThreadPoolExecutor() as pool:
            second = pool.submit(
                lambda: translate(
                    optimised, run([*optimised, *preprocess]), device_pass=device_pass, timed=True
                )
            )
            first = translate(checked, expanded, device_pass=device_pass, timed=True)
            tag = hashlib.sha256(first).hexdigest()[:8]
            both = twins.join(first.decode("latin-1"), second.result().decode("latin-1"), tag)
            return assemble(both, output, options.compiler)
    if device_pass:
        with contextlib.suppress(BuildError):
            translate(checked, expanded, device_pass=True, timed=False)
            return None
    translate(checked, expanded, device_pass=False, timed=False)
    return None


def link(objects: list[str], options: argparse.Namespace, flags: list[str]) -> None:
    """Makes the program."""
    runtime = str(options.parts / "libruntime.a")
    command = [
        *options.compiler,
        "-Wl,-(",
        *objects,
        "-Wl,-)",
        f"@{INCLUDE.with_name('wrapped.txt')}",
    ]
    command += ["-Wl,--whole-archive", runtime, "-Wl,--no-whole-archive", *flags]
    command += ["-fopenmp", "-lrt", "-o", options.output]
    if shutil.which("ld.gold"):  # It takes a third of the time. The usual linker has the last word.
        with contextlib.suppress(BuildError):
            run([*command, "-fuse-ld=gold"])
            return
    run(command)


def main() -> int:
    """Options that it does not know, such as -I and -D, go to g++."""
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--build-dir", type=Path, required=True, help="Meson's build folder")
    parser.add_argument("--compiler", type=shlex.split, default=os.environ.get("CXX") or "g++")
    parser.add_argument("--prelude", default="prelude.h", help="comes before the source")
    parser.add_argument("--precompile", action="store_true", help="make a prelude's .gch")
    parser.add_argument("--no-lines", action="store_true", help="no diagnosis cites this file")
    parser.add_argument("--unchecked", action="store_true", help="plain C++, with no hooks")
    parser.add_argument(
        "--timed", action="store_true", help="let the host's loops run at full speed"
    )
    parser.add_argument("--warn", action="store_true", help="show the compiler's warnings")
    parser.add_argument("-x", choices=["cu"])
    parser.add_argument("-MD", action="store_true")
    parser.add_argument("-MMD", action="store_true")
    parser.add_argument("-MF", dest="depfile", help="where to list the headers that were read")
    parser.add_argument("-MT", dest="target", help="what that list is for")
    parser.add_argument("-c", dest="compile_only", action="store_true", help="do not link")
    parser.add_argument("-o", dest="output", required=True)
    options, rest = parser.parse_known_args()
    options.parts = options.build_dir / "tools" / "emulator"
    flags = [word for word in rest if word.startswith("-")]
    inputs = [word for word in rest if not word.startswith("-")]
    if not inputs or (options.compile_only and len(inputs) > 1):
        parser.error("name one source file with -c, or else one or more sources and objects")
    try:
        if options.compile_only or options.precompile:
            compile_file(inputs[0], options.output, options, flags)
            return 0
        with tempfile.TemporaryDirectory() as scratch:
            for index, name in enumerate(inputs):
                if not name.endswith((".o", ".a", ".so")):
                    inputs[index] = f"{scratch}/{index}.o"
                    compile_file(name, inputs[index], options, flags)
            link(inputs, options, flags)
    except BuildError as error:
        sys.stderr.write(str(error))
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
