package schema

// Two attributes ask the loader for work that CUE cannot do:
//   @glob()   the field's patterns are checked as globs
//   @files()  the same, and the gate's plugin is given the files that match

#Name: =~"^[A-Za-z0-9][A-Za-z0-9._-]{0,63}$" | error("a name is up to 64 letters, digits, dots, dashes and underscores, such as \"rate-limit\"")

#Text: =~"\\S" | error("this needs some text, in quotes")

#Duration: =~"^([0-9]+(\\.[0-9]+)?(ms|s|m|h))+$" | error("a duration is a number with a unit, in quotes, such as \"90s\" or \"10m\"")

#Date: =~"^[0-9]{4}-(0[1-9]|1[0-2])-(0[1-9]|[12][0-9]|3[01])$" | error("a date is written YYYY-MM-DD, in quotes, such as \"2030-01-31\"")

#SHA256: =~"^[0-9a-fA-F]{64}$" | error("a SHA-256 digest is 64 hexadecimal digits")

// A glob is relative to the repository's root. * stays inside one folder, **
// crosses folders, and a pattern that matches a folder covers all that is in it.
#Globs: [...string]
