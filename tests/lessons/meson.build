# Name: [its test.cu, the folder whose code it tests, what that needs of a GPU].
doctests = {'common': ['../common/test.cu', 'common', '']}
foreach step : steps
  if step['lesson'] != '' and fs.exists('..' / step['lesson'] / 'test.cu')
    doctests += {step['lesson']: ['..' / step['lesson'] / 'test.cu', step['folder'], step['needs']]}
  endif
endforeach

foreach name, parts : doctests
  on_emulator = executable(
    name + '.emulator',
    emulate.process(parts[0], extra_args: doctest_args + ['-I' + way_to_source / parts[1]]),
    dependencies: emulator_test_dep,
    build_by_default: false,
  )
  test(name + ' on the emulator', on_emulator, suite: 'lessons', timeout: 300)
  on_gpu = skip
  if gpu_has[parts[2]]
    on_gpu = executable(
      name + '.gpu',
      parts[0],
      include_directories: '../..' / parts[1],
      dependencies: gpu_test_dep,
      build_by_default: false,
    )
  endif
  test(name + ' on a GPU', on_gpu, suite: 'gpu', timeout: 300)
  if fs.read(parts[0]).contains('TEST_STRIDING_KERNEL')
    huge = ['--no-skip', '--test-case=huge*']
    test(name + ' past 2^31', on_gpu, args: huge, suite: 'gpu', is_parallel: not have_cuda, timeout: 300)
  endif
endforeach

if not fs.exists('test_programs.py')  # A handout has only the tests above.
  subdir_done()
endif

bench_test = executable(
  'bench-parts.emulator',
  emulate.process('bench_test.cu', extra_args: doctest_args),
  dependencies: emulator_test_dep,
  build_by_default: false,
)
test('benchmark parts', bench_test, suite: 'lessons')

# On the emulator the benchmark's times mean nothing, but its checks of each result still hold.
bench_lessons = {'lesson.cu': [], 'ml_lesson.cu': []}
foreach lesson, entry : bench_entries
  built = static_library(
    'bench-' + lesson,
    emulate.process('../../tools/bench' / entry['source'], extra_args: entry['arguments']),
    build_by_default: false,
  )
  bench_lessons += {entry['source']: bench_lessons[entry['source']] + built}
endforeach
emulated_ml_bench = executable(
  'ml.emulator',
  emulate.process('../../tools/bench/ml.cu', extra_args: '-DHAVE_CUBLAS'),
  link_whole: bench_lessons['ml_lesson.cu'],
  dependencies: emulator_dep,
  build_by_default: false,
)
emulated_bench = executable(
  'bench.emulator',
  emulate.process('../../tools/bench/main.cu', 'bench_libraries.cu'),
  link_whole: bench_lessons['lesson.cu'],
  dependencies: emulator_dep,
  build_by_default: false,
)

# What only COURSE_ALL_TESTS needs. Its tests build it if it is not there.
alias_target('exhaustive', emulated_bench, emulated_ml_bench, emulator_programs)

# Name: [file, back end, what it needs built].
script_tests = {
  'mistakes': ['test_mistakes.py', 'emulator', [bench_test]],
  'pages': ['test_pages.py', 'emulator', lesson_programs],
  'nvcc compiles it all': ['test_nvcc.py', 'emulator', []],
  'programs on the emulator': ['test_programs.py', 'emulator', lesson_programs],
  'benchmark on the emulator': ['test_bench.py', 'emulator', []],
  'charts': ['test_charts.py', 'emulator', []],
  'programs on a GPU': ['test_programs.py', 'gpu', gpu_programs],
  'benchmark on a GPU': ['test_bench.py', 'gpu', have_cuda ? [bench, ml_bench] : []],
}
foreach name, script : script_tests
  if script[1] == 'gpu' and not have_cuda
    test(name, skip, suite: 'gpu')
    continue
  endif
  test(
    name,
    python,
    args: files('../course/tap.py', script[0]),
    depends: script[2],
    env: {
      'COURSE_BUILD_DIR': meson.project_build_root(),
      'BACKEND': script[1],
      'DOCTEST_FLAG': doctest_dir == '' ? '' : '-I' + doctest_dir,
    },
    protocol: 'tap',
    suite: script[1] == 'gpu' ? 'gpu' : 'lessons',
    priority: 1,
    timeout: 1200,
  )
endforeach
