if not fs.exists('test_model.py')  # A handout lacks these.
  subdir_done()
endif

cases = executable(
  'cases.emulator',
  emulate.process('cases.cu'),
  dependencies: emulator_dep,
  build_by_default: false,
)
test(
  'emulator model',
  python,
  args: files('../course/tap.py', 'test_model.py'),
  protocol: 'tap',
  env: {'COURSE_BUILD_DIR': meson.project_build_root()},
  depends: cases,
  suite: 'model',
  timeout: 900,
)
