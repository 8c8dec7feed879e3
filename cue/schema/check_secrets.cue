package schema

#Checks: secrets: {}
