package term

// NotifyTest is the result of "uah notify test".
type NotifyTest struct {
	Versioned
	Destinations []Delivery `json:"destinations"`
}

// Delivery is how one test message went.
type Delivery struct {
	Name string `json:"name"`
	// From is "user", "floor" or "profile".
	From      string `json:"from"`
	To        string `json:"to"`
	Delivered bool   `json:"delivered"`
	Error     string `json:"error,omitempty"`
}

// Print gives each destination a line.
func (v NotifyTest) Print(out *Stream) {
	for _, d := range v.Destinations {
		if d.Delivered {
			out.Printf("%-6s  %s (%s, the %s's)\n", Good.Of("sent"), d.Name, d.To, d.From)
		} else {
			out.Printf("%-6s  %s (%s, the %s's): %s\n", Bad.Of("failed"), d.Name, d.To, d.From, Lines(d.Error))
		}
	}
}
