"""Makes two builds from the LLVM IR that Clang's front end wrote, before any optimisation.

The checked build keeps each mistake where the source has it, and gives the results. The optimised
build is what a GPU would run, and gives the counts.
"""

import re
from collections.abc import Iterator
from pathlib import Path

from debug_info import DebugInfo, Element, unescaped

NAME = r'[%@](?:[-\w.$]+|"[^"]*")'
FUNCTION = re.compile(rf"(?ms)^define ([^@\n]*)({NAME})\([^\n]*?(?:!dbg (!\d+) )?\{{\n.*?^\}}")
# A sanitizer's test, its call and the step back.
SANITIZER = re.compile(
    rf"(?m)^  br i1 [^,]*, label (%cont\d*), label %handler\..*\n\n.*\n(?:  %.*\n)*"
    rf"(  call void @__ubsan_handle_(\w+)\(ptr ({NAME}), (.*)\) #\d+(.*))\n  br .*\n"
)
# PTX has no instruction for these, so the emulator runs them.
LIBRARY = re.compile(
    r"@llvm\.(a?(?:sin|cos|tan)h?|atan2|exp|exp2|exp10|log|log2|log10|pow|ldexp|l?lround|l?lrint|sincos|modf)"
    r"\.(?:i\d+\.)?f(32|64)(?:\.i32)?\b"
)
COPY = re.compile(
    r"(?m)^  call void @llvm\.memcpy\.p0\.p0\.i64\(ptr align (\d+) (.*), ptr align (\d+) (.*), "
    r"i64 (4|8|16), i1 false\)(, !dbg !\d+)?(.*)"
)
CLEARING = re.compile(
    r"call void @llvm\.memset\.p0\.i64\(ptr align (?:4|8|16) (%[\w.]+), "
    r"i8 0, i64 (\d{3,4}), i1 false\)"
)
LONG_COPY = re.compile(
    r"(?m)^  call void @llvm\.memcpy\.p0\.p0\.i64\(ptr align (?:4|8|16) (%[\w.]+), "
    r"ptr align (?:4|8|16) (%[\w.]+), i64 (\d{3,4}), i1 false\)(, !dbg !\d+)?.*"
)
TYPE = re.compile(r"""\{ i16 (-?\d+), i16 (\d+), .*c"'(?:const |volatile |struct )*([^'$]*)""")
CONSTANT = re.compile(r"(?m)^(@\d+) = (.*)")
VECTOR = re.compile(r"(u?(char|short|int|long|longlong)|float|double)[24]")
DYNAMIC_SHARED = re.compile(rf"(?m)^({NAME}) = external .*addrspace\(3\) global \[0 x (.*)\],")


def instruction(text: str, operands: str, ending: str) -> str:
    """One of the emulator's own, which machine/markers.cpp runs."""
    outermost = operands  # A constant address is an expression, with commas of its own.
    while brackets := re.search(r"\([^()]*\)", outermost):
        outermost = outermost.replace(brackets[0], "")
    letters = ",".join("l" for one in outermost.split(",") if one)
    purity = "nomerge nounwind memory(inaccessiblemem: readwrite)"
    return f'  call void asm sideeffect "{text};", "{letters}"({operands}) {purity}{ending}'


def roots(body: str) -> dict[str, str]:
    """The variable that each of a function's addresses lies in, where that is plain."""
    found = {name: name for name in re.findall(rf"({NAME}) = alloca", body)}
    pattern = rf"({NAME}) = getelementptr .*?, ptr (?:addrspacecast \(ptr addrspace\(.\) )?({NAME})"
    for name, base in re.findall(pattern, body):
        found[name] = found.get(base, base if base[0] == "@" else "")
    return found


def skipped(test: re.Match[str]) -> str:
    return f"  br label {test[1]}\n"


def checked_types(data: str, constants: dict[str, str]) -> list[tuple[str, int]]:
    """The name of each type in a sanitizer's data, and its bits if it is a number."""
    found = []
    for constant in re.findall(r"ptr (@\d+)", constants[data]):
        kind, size, name = TYPE.findall(constants[constant])[0]
        found.append((name, {"0": 1 << int(size) // 2, "1": int(size)}.get(kind, 0)))
    return found


def alignment_in(data: str) -> int:
    return 1 << int(re.findall(r"i8 (\d+), i8 \d+ }", data)[0])


def with_sanitizers(body: str, constants: dict[str, str]) -> str:
    """Keeps the tests that the emulator cannot make: it knows the alignment of a single number, and
    the bounds of all but a thread's own arrays."""
    root = roots(body)

    def replaced(test: re.Match[str]) -> str:
        _, call, kind, data, operands, ending = test.groups()
        (first, bits), *rest = checked_types(data, constants)
        if kind == "out_of_bounds":
            indexed = re.compile(rf"({NAME}) = getelementptr").search(body, test.end())
            if not indexed or not root.get(indexed[1], "").startswith("%"):
                return skipped(test)
            text = rf"mark.index $0, {rest[0][1]}, \22{first.replace('[', ' [', 1)}\22"
        elif kind == "type_mismatch_v1":
            if bits or "*" in first or alignment_in(constants[data]) < 8:
                return skipped(test)
            text = rf"mark.misaligned $0, {alignment_in(constants[data])}, \22{first}\22"
        elif kind == "float_cast_overflow":
            text = rf"mark.conversion $0, {bits}, \22{rest[0][0]}\22"
        else:
            text = f"mark.shift $1, {bits}, {rest[0][1]}"
        return test[0].replace(call, instruction(text, operands, ending))

    return SANITIZER.sub(replaced, body)


def with_returns(body: str) -> str:
    """Marks a kernel's `return` statements. If it ends in an `if` or a loop, they have no label."""
    last = re.findall(r"(?m)^([\w.]+):.*\n(?:  .*\n)*?  ret void", body)[-1:]

    def marked(jump: re.Match[str]) -> str:
        is_return = last == ["return"] or (
            jump[3] not in last and not jump[3].startswith("if.else")
        )
        return (
            instruction("mark.return", "", jump[2] + "\n") * (is_return and [jump[1]] == last)
            + jump[0]
        )

    return re.sub(r"(?m)^  br label %([\w.]+)(, !dbg !\d+)\n\n(?=([\w.]+):)", marked, body)


def with_array_names(body: str, dynamic: list[str]) -> str:
    """Arrays that are `extern __shared__` have one address, so only the source tells them apart."""
    if sum(f"{name} " in body for name in dynamic) < 2:
        return body
    root = roots(body)

    def marked(access: re.Match[str]) -> str:
        action, address, ending = access.groups()
        if root.get(address) not in dynamic:
            return access[0]
        number = f"%named.{access.start()}"
        text = rf"mark.array $0, {int(action == 'store')}, \22{root[address][1:]}\22"
        marker = instruction(text, f"i64 {number}", ending)
        return f"  {number} = ptrtoint ptr {address} to i64\n{marker}\n{access[0]}"

    return re.sub(
        rf"(?m)^  (?:{NAME} = )?(load|store) .*, ptr ({NAME}), align \d+(, !dbg !\d+)", marked, body
    )


def struct_types(body: str) -> dict[str, str]:
    """Of the addresses that a function works out, where that is plain."""
    element = r"(?:alloca|getelementptr inbounds)"  # A member's address is also `nuw`.
    return dict(re.findall(rf"({NAME}) = {element} %struct\.(\w+)", body))


def with_vector_copies(function: re.Match[str]) -> str:
    """A float4 moves as one. The optimiser would take it apart, and unlike nvcc, Clang does not
    take a float that is cast to one for aligned."""
    types = struct_types(function[0])
    # Only its type can say that what a parameter or a loaded pointer points to is so aligned.
    indirect = set(re.findall(rf"({NAME}) = load ptr", function[0]))
    indirect |= set(re.findall(NAME, function[0].partition("\n")[0]))

    def as_vector(copy: re.Match[str]) -> str:
        to_alignment, to, from_alignment, source, size, ending, tags = copy.groups("")
        wider = to if int(to_alignment) > int(from_alignment) else source
        is_named = VECTOR.fullmatch(types.get(to) or types.get(source, ""))
        is_vector = "tbaa" in tags and (is_named or wider in indirect)
        if (max if is_vector else min)(int(to_alignment), int(from_alignment)) < int(size):
            return copy[0]
        kind, name = f"<{int(size) // 4} x float>", f"%copy.{copy.start()}"
        return (
            f"  {name} = load {kind}, ptr {source}, align {size}{ending}\n"
            f"  store {kind} {name}, ptr {to}, align {size}{ending}"
        )

    return COPY.sub(as_vector, function[0])


def with_static_variables(ir: str) -> str:
    """Clang renames a static variable once it has seen the host use it, and misses uses that came
    before, or from a lambda. So each keeps its name, and the host may set any of them."""
    for name in set(re.findall(r"(?m)^(@\w+?)__static__\w+ = ", ir)):
        ir = re.sub(rf"(?m)^{name} = .*\n", "", ir)
        ir = re.sub(rf"(?m)^({name}__static__\w+ =) (?:internal |dso_local )?", r"\1 internal ", ir)
    ir = re.sub(r"(@\w+?)__static__[0-9a-f]+", r"\1", ir)
    return re.sub(
        r"(?m)^(@_Z\w+ = internal addrspace\([14]\)) (global|constant)",
        r"\1 externally_initialized \2",
        ir,
    )


def for_both(ir: str) -> str:
    ir = FUNCTION.sub(with_vector_copies, ir).replace(
        "emissionKind: FullDebug", "emissionKind: DebugDirectivesOnly"
    )
    ir = LIBRARY.sub(lambda call: f"@__library_{call[1]}{'f' * (call[2] == '32')}", ir)
    for kind, name in ("float", "@__library_fmodf"), ("double", "@__library_fmod"):
        ir = re.sub(
            rf"= frem {kind} (\S+), ([^,\n]+)", rf"= call {kind} {name}({kind} \1, {kind} \2)", ir
        )
        ir += f"declare {kind} {name}({kind}, {kind}) nounwind willreturn memory(none)\n"
    ir = re.sub(r"(?m)^ +#dbg_.*\n", "", ir)
    return re.sub(
        r"= (fadd|fsub|fmul) ", r"= \1 contract ", ir
    )  # nvcc fuses across statements too.


def checked_build(ir: str) -> str:
    constants = dict(CONSTANT.findall(ir))
    dynamic = [name for name, _ in DYNAMIC_SHARED.findall(ir)]

    def marked(function: re.Match[str]) -> str:
        body = with_array_names(with_sanitizers(function[0], constants), dynamic)
        return with_returns(body) if "ptx_kernel" in function[1] else body

    ir = FUNCTION.sub(marked, ir)
    # No load is made that the source guards, and no two barriers become one.
    ir = re.sub(r"(?m)^(attributes #\d+ = \{)", r"\1 sanitize_thread nomerge", ir)
    ir = re.sub(r"(call .*@llvm\.nvvm\.barrier.*\))(?=, !dbg)", r"\1 nomerge", ir)
    return for_both(ir.replace("addrspace(3) global", "addrspace(3) externally_initialized global"))


def by_words(copy: re.Match[str]) -> str:
    to, source, size, ending = copy.groups("")
    if int(size) % 4:
        return copy[0]
    names = {at: f"%word.{copy.start()}.{at}" for at in range(0, int(size), 4)}
    return "".join(
        f"  {name}.from = getelementptr i8, ptr {source}, i64 {at}\n"
        f"  {name}.to = getelementptr i8, ptr {to}, i64 {at}\n"
        f"  {name} = load i32, ptr {name}.from, align 4{ending}\n"
        f"  store i32 {name}, ptr {name}.to, align 4{ending}\n"
        for at, name in names.items()
    )


def optimised_build(ir: str) -> str:
    ir = re.sub(r"(?m)^.*, !annotation !\d+.*\n", "", SANITIZER.sub(skipped, ir))
    # Clang would copy or clear a long struct or array byte by byte.
    ir = LONG_COPY.sub(by_words, ir)
    ir = CLEARING.sub(
        lambda call: f"store [{int(call[2]) // 4} x i32] zeroinitializer, ptr {call[1]}, align 4",
        ir,
    )
    # Only a loop that is known to end has a count of passes, by which to unroll it.
    return for_both(re.sub(r"(?m)^(attributes #\d+ = \{)", r"\1 mustprogress", ir))


def has_guard(body: str) -> bool:
    """Whether a test may keep an index in range. A loop from a number is alike in all threads."""
    counting = r"store i\d+ \d+, .*\n  br label %for.cond.*\n\n.*\n(?:  .*\n)*"
    test = r"(?m)(?:icmp [su][lg][te]|[su]rem|call .*(?:3min|zeroext i1))(?!.*!nosanitize)"
    return bool(re.search(test, re.sub(counting, "", body)))


def dynamic_declaration(symbol: str, kind: str, ir: str, info: DebugInfo) -> str:
    """Debug information leaves out what is `extern`, so this looks in the source."""
    users = [one[3] for one in FUNCTION.finditer(ir) if one[3] and f"{symbol} " in one[0]]
    file, start = (info.file(users[0]), int(info.field(users[0], "line"))) if users else ("", 0)
    lines = Path(file).read_text("utf-8", "replace").split("\n") if Path(file).is_file() else []
    for number in [*range(start - 1, len(lines)), *range(len(lines))]:
        if (
            found := re.search(
                r"__shared__ +(?:__align__\(\d+\) +)?([\w :]+?) +(\w+) *\[ *\]", lines[number]
            )
        ) and re.fullmatch(rf"@(_Z.*\d)?{found[2]}(E.*)?", symbol):
            size = {"i8": 1, "i16": 2, "i32": 4, "float": 4, "i64": 8, "double": 8}.get(kind, 0)
            return f"{found[2]}\t{file}:{number + 1}\t{Element(found[1], size)}"
    return f"{symbol[1:]}\t{file}:{start}\t{Element()}"


def declarations(ir: str, info: DebugInfo) -> Iterator[str]:
    """For machine/program.cpp: lines of a kind, a symbol, its name and more, with tabs between."""
    for symbol, node in re.findall(rf"(?m)^({NAME}) = .*, !dbg (!\d+)", ir):
        variable = info.field(node, "var")
        if name := unescaped(info.field(variable, "name")):
            element = info.element(info.field(variable, "type"))
            yield f"variable\t{symbol[1:]}\t{name}\t{info.place(variable)}\t{element}"
    for symbol, kind in DYNAMIC_SHARED.findall(ir):
        yield f"variable\t{symbol[1:]}\t{dynamic_declaration(symbol, kind, ir, info)}"
    constants = dict(CONSTANT.findall(ir))
    for data in re.findall(r"type_mismatch_v1\(ptr (@\d+)", ir):
        line = re.findall(r"i32 (\d+), i32", constants[data])[0]
        name = checked_types(data, constants)[0][0]
        yield f"access\t{line} {alignment_in(constants[data])}\t{name}"
    for function in FUNCTION.finditer(ir):
        structs = struct_types(function[0])
        for _, to, _, source, size, ending, _ in COPY.findall(function[0]):
            if name := structs.get(source) or structs.get(to, ""):
                yield f"access\t{info.field(ending.rpartition(' ')[2], 'line')} {size}\t{name}"
        if "ptx_kernel" in function[1]:
            symbol, name = function[2][1:], unescaped(info.field(function[3], "name"))
            yield f"kernel\t{symbol}\t{name.partition('<')[0]}\t{int(has_guard(function[0]))}"
            yield from (f"parameter\t{symbol}\t{one}" for one in info.parameters(function[3]))
