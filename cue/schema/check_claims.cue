package schema

// This gate is added by itself where there is a register, or a goal that forbids phrases.
#Checks: claims: {
	// docs are the files whose figures, statuses and phrases are checked.
	docs: #Globs | *["**/*.{md,mdx,rst,adoc}", "**/README{,.txt}"] @glob()

	// exclude takes files out of docs.
	exclude: #Globs | *["**/{vendor,node_modules,third_party}", ".uah"] @glob()

	// forbidden lists phrases that may not be written without proof, beside the goal's.
	forbidden: [...#Text]
}
