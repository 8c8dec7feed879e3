package term

// View is a command's result. Its exported fields are what "--format json" writes,
// and Print gives the same result as text.
type View interface {
	Print(out *Stream)
}

// Versioned is embedded by each view, and starts its JSON with "version": 1.
type Versioned struct {
	Version formatVersion `json:"version"`
}

// formatVersion has one value, so that no view can leave it out.
type formatVersion struct{}

func (formatVersion) MarshalJSON() ([]byte, error) { return []byte("1"), nil }

// Failure is the JSON of a command that ended with no result. Its text is the error, on standard error.
type Failure struct {
	Versioned
	Error string `json:"error"`
}

// OrEmpty keeps a JSON list from being null.
func OrEmpty[T any](list []T) []T { return append([]T{}, list...) }
