package schema

#Checks: tests: {}
