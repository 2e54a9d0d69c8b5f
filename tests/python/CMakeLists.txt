if(NOT GPUMR_PYTHON)
  return()
endif()

find_package(Python REQUIRED COMPONENTS Interpreter)
set(GPUMR_PYTEST ${Python_EXECUTABLE} -m pytest)
gpumr_pytest(python_wheel test_wheel.py)
# The rest run in one process, so that they share one Spark cluster.
list(APPEND GPUMR_PYTEST --ignore=${CMAKE_CURRENT_SOURCE_DIR}/test_wheel.py)
gpumr_pytest(python .)
set_tests_properties(python python_wheel PROPERTIES COST 100)
