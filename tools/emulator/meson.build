# The first `./course run` waits for these, so they are built in few pieces, for compile time.
rewriter_dep = declare_dependency(
  link_with: static_library(
    'rewriting',
    'rewriter/declarations.cpp',
    'rewriter/editor.cpp',
    'rewriter/launches.cpp',
    'rewriter/lexer.cpp',
    'rewriter/rewriter.cpp',
    'rewriter/unsupported.cpp',
    override_options: ['optimization=1', 'unity=on', 'unity_size=10'],
  ),
  include_directories: '.',
)
rewriter = executable('rewriter', 'rewriter/main.cpp', dependencies: rewriter_dep)

emulator_runtime = static_library(
  'runtime',
  files(
    'runtime/access.cpp',
    'runtime/api_copies.cpp',
    'runtime/api_device.cpp',
    'runtime/api_errors.cpp',
    'runtime/api_launch.cpp',
    'runtime/api_memory.cpp',
    'runtime/api_streams.cpp',
    'runtime/check_initialised.cpp',
    'runtime/check_leaks.cpp',
    'runtime/check_pointers.cpp',
    'runtime/check_races.cpp',
    'runtime/check_results.cpp',
    'runtime/check_sync.cpp',
    'runtime/check_timer.cpp',
    'runtime/context.cpp',
    'runtime/describe.cpp',
    'runtime/ending.cpp',
    'runtime/faults.cpp',
    'runtime/heap.cpp',
    'runtime/hooks.cpp',
    'runtime/libc.cpp',
    'runtime/memory.cpp',
    'runtime/report.cpp',
    'runtime/shadow.cpp',
    'runtime/signals.cpp',
    'runtime/sites.cpp',
    'runtime/streams.cpp',
    'runtime/threads.cpp',
    'runtime/trace_file.cpp',
    'runtime/tracing.cpp',
  ),
  include_directories: 'include',
  # Fibers jump between stacks, which a fortified longjmp forbids. Frames of the runtime carry no
  # lines, so that a diagnosis finds the program's own.
  cpp_args: ['-U_FORTIFY_SOURCE', '-g0', '-ftls-model=initial-exec', '-fno-semantic-interposition'],
  override_options: ['optimization=1', 'unity=on', 'unity_size=14'],
)
alias_target('emulator', rewriter, emulator_runtime)

emulator_link_args = ['-lrt']
foreach name : fs.read('wrapped.txt').split()
  emulator_link_args += '-Wl,--wrap=' + name
endforeach
emulator_dep = declare_dependency(
  link_whole: emulator_runtime,
  link_args: emulator_link_args,
  dependencies: threads_dep,
)

# emulate.process('x.cu') is x.cu compiled for the emulator. Link it with emulator_dep.
emulate = generator(
  python,
  output: '@PLAINNAME@.o',
  depfile: '@PLAINNAME@.d',
  depends: rewriter,
  arguments: [
    meson.current_source_dir() / 'driver.py',
    ['--build-dir', meson.project_build_root()],
    ['--compiler', cpp.cmd_array()[-1]],
    ['--depfile', '@DEPFILE@'],
    '-I' + meson.project_source_root(),
    short_paths,
    '@EXTRA_ARGS@',
    ['-c', '@INPUT@', '-o', '@OUTPUT@'],
  ],
)
