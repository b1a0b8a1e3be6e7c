davit_add_test(package_test LONG
  SOURCES new_test.cpp package_test.cpp
  LINK test_basics
  LABELS integration
  DEPENDS davit davit_testing_client plugins
)
