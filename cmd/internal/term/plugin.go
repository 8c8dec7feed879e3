package term

// PluginDraft is the result of "uah plugin new".
type PluginDraft struct {
	Versioned
	Name   string `json:"-"`
	Dir    string `json:"dir"`
	Build  string `json:"build"`
	Plugin string `json:"plugin"`
}

// Print says how to build the plugin, try it and make it a gate.
func (v PluginDraft) Print(out *Stream) {
	out.Printf("Wrote %s. As it stands, it finds unresolved merge conflicts.\n\n", Strong.Of(v.Dir+"/"))
	out.Printf("From the repository's root, build it and try it:\n\n  %s\n  uah plugin run %s\n\n", v.Build, v.Plugin)
	out.Printf("Then make it a gate, in .uah/profile.cue:\n\n  gates: \"%s\": {plugin: \"%s\", files: [\"**\"]}\n", v.Name, v.Plugin)
}
