doctest_sources = {'common': '../common/test.cu'}
foreach lesson : lessons
  doctest_sources += {lesson: '..' / lesson / 'test.cu'}
endforeach

foreach name, source : doctest_sources
  on_emulator = executable(
    name + '.emulator',
    emulate.process(source, extra_args: doctest_args + ['-fopenmp']),
    dependencies: [emulator_test_dep, emulator_openmp_dep],
    build_by_default: false,
  )
  test(name + ' on the emulator', on_emulator, suite: 'lessons', timeout: 300)
  if have_cuda
    on_gpu = executable(
      name + '.gpu',
      source,
      include_directories: root_include,
      dependencies: [gpu_test_dep, gpu_openmp_dep],
      build_by_default: false,
    )
    test(name + ' on a GPU', on_gpu, suite: 'gpu', timeout: 300)
    if fs.read(source).contains('TEST_STRIDING_KERNEL')
      huge = ['--no-skip', '--test-case=huge*']
      test(name + ' past 2^31', on_gpu, args: huge, suite: 'gpu', is_parallel: false, timeout: 300)
    endif
  endif
endforeach

if not fs.exists('test_programs.py')  # A handout has only the tests above.
  subdir_done()
endif

bench_test = executable(
  'bench.emulator',
  emulate.process('bench_test.cu', extra_args: doctest_args),
  dependencies: emulator_test_dep,
  build_by_default: false,
)
test('benchmark parts', bench_test, suite: 'lessons')

# Name: [file, back end, what it needs built].
script_tests = {
  'mistakes': ['test_mistakes.py', 'emulator', [bench_test]],
  'pages': ['test_pages.py', 'emulator', [bench_test]],
  'programs on the emulator': ['test_programs.py', 'emulator', emulator_programs],
  'charts': ['test_charts.py', 'emulator', []],
}
if have_cuda
  script_tests += {
    'programs on a GPU': ['test_programs.py', 'gpu', gpu_programs],
    'benchmark': ['test_bench.py', 'gpu', [bench]],
  }
endif
foreach name, script : script_tests
  test(
    name,
    python,
    args: files('../course/tap.py', script[0]),
    depends: script[2],
    env: {
      'COURSE_BUILD_DIR': meson.project_build_root(),
      'BACKEND': script[1],
      'DOCTEST_FLAG': ''.join(doctest_args),
    },
    protocol: 'tap',
    suite: script[1] == 'gpu' ? 'gpu' : 'lessons',
    priority: 1,
    timeout: 1200,
  )
endforeach
