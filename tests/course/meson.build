# The longest come first, so that they overlap with the rest. A handout lacks the teacher's tests.
course_tests = [
  'checkout',
  'grade',
  'chat',
  'teaching',
  'released',
  'catalog',
  'run',
  'nvcc',
  'profile',
  'show',
  'sandbox',
  'doctor',
  'setup',
  'cli',
  'encoding',
  'submissions',
  'roster',
  'gradebook',
  'rules',
  'marks',
  'update',
  'reports',
  'cards',
  'layout',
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
