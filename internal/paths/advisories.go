package paths

// What the user's cache folder holds for the dependencies gate.
const (
	Advisories      = "advisories"       // the zips that "uah advisories fetch" brought
	AdvisoryIndexes = "advisory-indexes" // an index of each zip or folder of records that was read
)
