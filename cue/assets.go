package cue

// Assets is the profile's section on finding skills, runbooks and docs. schema/assets.cue explains each field.
type Assets struct {
	Libraries  map[string]string `json:"libraries"`
	Embeddings *struct {
		URL   string `json:"url"`
		Model string `json:"model"`
	} `json:"embeddings,omitempty"`
	Stages struct {
		Dense  bool `json:"dense"`
		Rerank bool `json:"rerank"`
		Links  bool `json:"links"`
	} `json:"stages"`
	MinConfidence  float64 `json:"min_confidence"`
	StaleAfterDays int     `json:"stale_after_days"`
	Inject         string  `json:"inject,omitempty"`
	Modes          map[string]struct {
		Tokens int      `json:"tokens"`
		Assets int      `json:"assets"`
		Favour []string `json:"favour"`
	} `json:"modes"`
}
