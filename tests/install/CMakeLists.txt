gpumr_pytest(run_script test_run.py)
if(GPUMR_INSTALL)
  gpumr_pytest(install_configure test_configure.py)
  gpumr_pytest(install_package test_package.py)
  gpumr_pytest(install_fetch_content test_fetch_content.py)
  # The longest tests start first.
  set_tests_properties(install_package install_fetch_content PROPERTIES COST 60)
endif()
