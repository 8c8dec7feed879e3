package schema

#Checks: retrieval: {
	// qrels is the golden set, as TREC qrels or BEIR TSV. Set this or tasks.
	qrels?: #Text @files()

	// tasks is the golden set, as JSONL.
	tasks?: #Text @files()

	// run holds the results to score, as a TREC run or JSONL.
	run!: #Text @files()

	// suite picks one suite from tasks that hold several. Suites are never merged.
	suite?: #Text

	// cutoffs adds values of K to 5, 10 and those that thresholds name.
	cutoffs?: [...int & >=1 & <=100000]

	// baseline holds earlier results on the same golden set, and asks for a decision.
	baseline?: #Text @files()

	// primary is the metric that the decision rests on.
	primary: *"ndcg@10" | =~"^((recall|precision|ndcg|jaccard)@[1-9][0-9]*|mrr|map|abstention)$"

	// min_gain is the least rise in the primary metric that is worth a KEEP.
	min_gain: *0 | number & >=0 & <=1

	// min_queries is the fewest queries from which a change is judged without a person.
	min_queries: *20 | int & >=1

	// accept lists the decisions that pass the gate.
	accept: *["KEEP", "HOLD", "ITERATE"] | [..."KEEP" | "HOLD" | "ITERATE" | "HUMAN_REVIEW" | "REVERT"]

	thresholds?: {
		[=~"^(latency_p|missing$|forbidden$)"]: #Ceiling
		...
	}
}
