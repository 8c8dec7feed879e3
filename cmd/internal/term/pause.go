package term

import "time"

// Pause is the result of "uah pause".
type Pause struct {
	Versioned
	Paused bool      `json:"paused"`
	Until  time.Time `json:"until"`
}

// Print says whether calls are checked.
func (v Pause) Print(out *Stream) {
	if !v.Paused {
		out.Printf("Calls are being checked.\n")
		return
	}
	out.Printf("Calls pass %s until %s.\n", Notice.Of("unchecked"), v.Until.Local().Format(time.TimeOnly))
	out.Printf("To end it sooner: uah pause --end\n")
}
