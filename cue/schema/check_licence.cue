package schema

#Checks: licence: {}
