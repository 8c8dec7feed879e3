package sarif

// These types hold the part of SARIF 2.1.0 that decides a verdict or tells a person where to look.

type log struct {
	Version string
	Runs    []run
}

type run struct {
	Tool struct {
		Driver     component
		Extensions []component
	}
	Invocations                    []invocation
	OriginalURIBaseIDs             map[string]artifactLocation
	Artifacts                      []struct{ Location artifactLocation }
	ExternalPropertyFileReferences struct{ Results []struct{} }
	// Results is nil if the tool did not get as far as scanning.
	Results []result
}

type component struct {
	Name                 string
	Rules                []rule
	GlobalMessageStrings map[string]message
}

type rule struct {
	ID, HelpURI          string
	ShortDescription     message
	FullDescription      message
	Help                 message
	MessageStrings       map[string]message
	DefaultConfiguration configuration
	Properties           properties
}

type configuration struct{ Level string }

type properties struct {
	// SecuritySeverity is a CVSS score. Tools write it as a string or as a number.
	SecuritySeverity any `json:"security-severity"`
}

type invocation struct {
	ExecutionSuccessful            *bool
	ToolExecutionNotifications     []notification
	ToolConfigurationNotifications []notification
	RuleConfigurationOverrides     []struct {
		Descriptor    reference
		Configuration configuration
	}
}

type notification struct {
	Level   string
	Message message
}

type reference struct {
	ID            string
	Index         *int
	ToolComponent *struct {
		Name  string
		Index *int
	}
}

type result struct {
	RuleID, Kind, Level, BaselineState string

	RuleIndex                         *int
	Rule                              reference
	Message                           message
	Locations                         []struct{ PhysicalLocation physicalLocation }
	Fingerprints, PartialFingerprints map[string]string
	Suppressions                      []struct{ Status string }
	Provenance                        struct{ InvocationIndex int }
	Properties                        properties
}

type message struct {
	Text, Markdown, ID string
	Arguments          []string
}

type physicalLocation struct {
	ArtifactLocation artifactLocation
	Region           struct {
		StartLine int
		Snippet   struct{ Text string }
	}
}

type artifactLocation struct {
	URI, URIBaseID string
	Index          *int
}

// item returns the element that an optional index names.
func item[T any](list []T, index *int) (element T, ok bool) {
	if index == nil || *index < 0 || *index >= len(list) {
		return element, false
	}
	return list[*index], true
}
