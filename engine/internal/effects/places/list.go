package places

// Patterns returns the patterns of one kind, as paths.txt writes them but without the $.
func Patterns(kind Kind) []string {
	var texts []string
	for _, p := range patterns().all {
		if p.kind == kind {
			texts = append(texts, p.text)
		}
	}
	return texts
}

// KindInRepository classifies a path from a repository's root by its name alone.
func KindInRepository(name string) Kind {
	kind := kindOf("./"+name, true)
	if kind&public != 0 {
		kind &^= Secret
	}
	return kind
}
