jitform_test(sql
  SOURCES bound.cpp errors_test.cpp expressions_test.cpp inputs_test.cpp interval_test.cpp
          limits_test.cpp select_list_test.cpp
  LIBRARIES jitform_sql)
