package schema

#Profile: memory: {
	// min_quality is the score, from 0 to 1, that an entry needs to be promoted or exported.
	min_quality: number & >=0 & <=1 | *0.5
}
