quick = ['optimization=1', 'b_ndebug=true']  # The first `./course run` waits for all of this.
rewriter_dep = declare_dependency(
  link_with: static_library('rewriting', 'rewriter/all.cpp', override_options: quick),
  include_directories: '.',
)
if meson.is_cross_build()
  add_languages('cpp', native: true)
  rewriter = executable(
    'rewriter',
    ['rewriter/main.cpp', 'rewriter/all.cpp'],
    override_options: quick + 'cpp_std=c++20',
    native: true,
  )
else
  rewriter = executable('rewriter', 'rewriter/main.cpp', dependencies: rewriter_dep)
endif

cards = ''
foreach name : ['h100', 'h200']
  cards += '[@0@]\n@1@'.format(name, fs.read('cards' / name + '.card'))
endforeach
emulator_runtime = static_library(
  'runtime',
  'runtime/platform/hooks.cpp',
  'runtime/core/all.cpp',
  'runtime/api/all.cpp',
  'runtime/model/all.cpp',
  'runtime/platform/all.cpp',
  configure_file(input: 'runtime/model/cards.cpp.in', output: 'cards.cpp', configuration: {'CARDS': cards}),
  configure_file(
    input: 'runtime/core/lessons.cpp.in',
    output: 'lessons.cpp',
    configuration: {'TOPICS': lessons_by_topic},
  ),
  include_directories: ['include', 'runtime'],
  # Fibers jump between stacks, which a shadow stack forbids. Frames of the runtime carry no lines,
  # so that a diagnosis finds the program's own.
  cpp_args: ['-fcf-protection=none', '-U_FORTIFY_SOURCE', '-g0', '-foptimize-sibling-calls'],
  pic: false,
  override_options: quick,
)
emulator_dep = declare_dependency(
  link_whole: emulator_runtime,
  link_args: fs.read('wrapped.txt').split() + ['-lrt', '-fopenmp'],
  dependencies: threads_dep,
)

driver = [files('driver.py'), '--build-dir=.', '--compiler=' + cpp.cmd_array()[-1]]
precompiled = {}
foreach header : ['prelude.h', 'lesson_prelude.h', 'plain_lesson_prelude.h']
  timed = header.startswith('plain') ? '--timed' : []
  precompiled += {
    header: custom_target(
      input: 'include' / header,
      output: header + '.gch',
      depfile: header + '.d',
      depend_files: 'twins.py',  # So that what the driver compiles is made again.
      command: [python, driver, '--precompile', timed, '-MD', '-MF', '@DEPFILE@', '@INPUT@', '-o', '@OUTPUT@'],
    ),
  }
endforeach
alias_target('emulator', rewriter, emulator_runtime, precompiled['prelude.h'])

# emulate.process('x.cu') is x.cu compiled for the emulator. Link it with emulator_dep.
emulate = generator(
  python,
  output: '@PLAINNAME@.o',
  depfile: '@PLAINNAME@.d',
  depends: [rewriter, precompiled['lesson_prelude.h'], precompiled['plain_lesson_prelude.h']],
  arguments: [
    [way_to_source / 'tools/emulator/driver.py', driver[1], driver[2], '--prelude=lesson_prelude.h'],
    ['-I' + way_to_source, short_paths, '@EXTRA_ARGS@'],
    ['-MD', '-MF', '@DEPFILE@', '-c', '@INPUT@', '-o', '@OUTPUT@'],
  ],
)
