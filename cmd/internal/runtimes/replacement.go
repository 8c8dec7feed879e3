package runtimes

// Replacement is one part of an edit: a text, and what takes its place.
type Replacement struct{ Old, New string }

// replacementNames are the runtimes' names for the two texts.
var replacementNames = [][2]string{{"old_string", "new_string"}, {"old_str", "new_str"}, {"oldString", "newString"}, {"replaces", "content"}}

// replacementsIn returns none for an edit that also changes the file in another way.
func replacementsIn(args object) (found []Replacement) {
	if args.has("file_text") || args.has("insert_line") {
		return nil
	}
	for _, names := range replacementNames {
		if args.has(names[0]) {
			found = append(found, Replacement{args.text(names[0]), args.text(names[1])})
		}
	}
	edits, _ := args["edits"].([]any)
	for _, edit := range edits {
		fields, _ := edit.(map[string]any)
		found = append(found, replacementsIn(fields)...)
	}
	return found
}
