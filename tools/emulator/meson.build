quick = ['optimization=1', 'b_ndebug=true']  # The first `./course run` waits for all of this.

cards = ''
foreach name : ['h100', 'h200']
  cards += '[@0@]\n@1@'.format(name, fs.read('cards' / name + '.card'))
endforeach
# Results are the same with these and without.
vector_flags = []
has_avx2 = 'int main() { return !(__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")); }'
if not meson.is_cross_build() and host_machine.cpu_family() == 'x86_64' and cpp.run(has_avx2).returncode() == 0
  vector_flags = ['-mavx2', '-mfma', '-mbmi', '-mpopcnt']
endif
# Frames of the runtime carry no lines, so that a diagnosis finds the program's own.
runtime_flags = ['-U_FORTIFY_SOURCE', '-g0', '-ffp-contract=off', '-fno-strict-aliasing', '-fwrapv']
runtime_flags += ['-fno-semantic-interposition', '-fvisibility-inlines-hidden']  # As fast as without -fPIC.
busy_parts = static_library(
  'instructions',
  'machine/instructions.cpp',
  'checks/all.cpp',
  'api/linear_algebra.cpp',
  include_directories: ['include', '.'],
  cpp_args: runtime_flags + vector_flags + ['-fno-math-errno', '-fno-trapping-math', '-fvect-cost-model=dynamic'],
  override_options: ['optimization=2', 'b_ndebug=true'],
  pic: true,
  build_by_default: false,
)
emulator_runtime = static_library(
  'runtime',
  'api/all.cpp',
  'host/all.cpp',
  'machine/all.cpp',
  'model/all.cpp',
  'ptx/all.cpp',
  configure_file(input: 'model/cards.cpp.in', output: 'cards.cpp', configuration: {'CARDS': cards}),
  configure_file(
    input: 'machine/lessons.cpp.in',
    output: 'lessons.cpp',
    configuration: {'TOPICS': lessons_by_topic},
  ),
  objects: busy_parts.extract_all_objects(recursive: false),
  include_directories: ['include', '.'],
  cpp_args: runtime_flags,
  pic: true,
  override_options: quick,
)
# Each program and each shared library has its own copy.
module_start = static_library(
  'start',
  'host/start.cpp',
  include_directories: ['include', '.'],
  cpp_args: runtime_flags,
  pic: true,
  override_options: quick,
)
emulator_link_args = fs.read('wrapped.txt').split() + ['-ldl', '-fopenmp']
emulator_dep = declare_dependency(
  link_whole: [emulator_runtime, module_start],
  link_args: emulator_link_args,
  dependencies: threads_dep,
)

driver = [files('driver.py'), '--build-dir=.', '--compiler=' + cpp.cmd_array()[-1]]
clang = custom_target(
  output: 'clang.txt',
  command: [python, '-m', 'course.toolchain.provision', 'clang', '@OUTPUT@'],
  env: python_path,
  console: true,
)
toolchain = custom_target(
  output: 'toolchain.json',
  depend_files: ['debug_info.py', 'device_code.py', 'flags.py', 'messages.py'],  # So that all is compiled again.
  command: [python, driver, '--describe', clang, '-o', '@OUTPUT@'],
)
precompiled = {}
foreach header : ['prelude.h', 'lesson_prelude.h']
  both = []
  foreach side : ['host', 'device']
    both += custom_target(
      output: '@0@.@1@.pch'.format(header, side),
      depfile: '@0@.@1@.d'.format(header, side),
      depends: toolchain,
      command: [
        [python, driver, '--precompile', side, '-MD', '-MF', '@DEPFILE@', '-o', '@OUTPUT@'],
        meson.current_source_dir() / 'include' / header,  # It keeps its headers' full paths.
      ],
    )
  endforeach
  precompiled += {header: both}
endforeach
emulator_parts = [emulator_runtime, module_start, precompiled['prelude.h']]
# Shared libraries share one runtime, and so each other's device memory. The loader would destroy its
# state before the last checks run, so it gets no __cxa_finalize, and exit() does that after them.
shared_runtime = shared_library(
  'cuda_emulator',
  link_whole: emulator_runtime,
  link_args: emulator_link_args + ['-Wl,-z,nodelete,--wrap=__cxa_finalize'],
  dependencies: threads_dep,
  build_by_default: false,
)
shared_emulator_dep = declare_dependency(
  link_whole: module_start,
  link_with: shared_runtime,
  link_args: emulator_link_args + ['-Wl,-z,nodelete'],
)
alias_target('emulator', emulator_parts, shared_runtime)

# emulate.process('x.cu') is x.cu compiled for the emulator. Link it with emulator_dep.
emulate = generator(
  python,
  output: '@PLAINNAME@.o',
  depfile: '@PLAINNAME@.d',
  depends: precompiled['lesson_prelude.h'],
  arguments: [
    [way_to_source / 'tools/emulator/driver.py', driver[1], driver[2], '--prelude=lesson_prelude.h'],
    ['-I' + way_to_source, short_paths, '@EXTRA_ARGS@'],
    ['-MD', '-MF', '@DEPFILE@', '-c', '@INPUT@', '-o', '@OUTPUT@'],
  ],
)
