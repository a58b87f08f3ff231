# Puts addon/ in the wheel as `supple`. scikit-build-core cannot rename a package and leave a checkout's modules out.
install(DIRECTORY "${PROJECT_SOURCE_DIR}/addon/" DESTINATION supple
  PATTERN __pycache__ EXCLUDE
  REGEX "/addon/worker/lib$" EXCLUDE)
