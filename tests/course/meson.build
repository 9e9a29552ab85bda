# The longest come first, so that they overlap with the rest. A handout lacks the teacher's tests.
course_tests = [
  'checkout',
  'grade',
  'teaching',
  'run',
  'show',
  'sandbox',
  'doctor',
  'setup',
  'cli',
  'encoding',
  'submissions',
  'reports',
]
foreach name : course_tests
  if fs.exists('test_' + name + '.py')
    test(
      name,
      python,
      args: files('tap.py', 'test_' + name + '.py'),
      env: {'COURSE_BUILD_DIR': meson.project_build_root()},
      protocol: 'tap',
      suite: 'course',
      timeout: 1200,
    )
  endif
endforeach

if not have_cuda
  test('GPU programs (built without nvcc)', python, args: ['-c', 'raise SystemExit(77)'])
endif
