package schema

#Profile: cycle: {
	// states are the states that a cycle passes through, always in the usual order.
	// No list leaves out implement, verify or capitalise.
	states: [...#State]

	// lock.ttl is how long the lock outlives its holder's last command or tool call.
	lock: ttl: #Duration | *"30m"

	// docs names the documentation: what may be written before implement, and changed after the review.
	docs: #Globs | *[
		"**/*.{md,markdown,rst,adoc}",
		"{doc,docs}/**/*.{txt,png,jpg,jpeg,gif,svg,pdf}",
		"**/{README,CHANGELOG,CHANGES,NEWS}{,.txt}",
	] @glob()

	// tests names the test sources. They are read when the tests did not pass at the start,
	// and so could not be trusted to count themselves.
	tests: #Globs | *[
		"**/{test,tests,spec,__tests__}/**",
		"**/{test_*,*_test.*,*_spec.*,*.test.*,*.spec.*,*Test.*,*Tests.*,*.rs}",
	] @glob()
}

#State: "inspect" | "plan" | "design" | "implement" | "test" | "verify" | "review" | "document" | "capitalise"
