package schema

#Profile: telemetry: {
	// continuous makes the hook server send new spans and decisions to an OTLP collector every few seconds.
	continuous: bool | *false

	// endpoint is the collector's base URL, where the OTEL_EXPORTER_OTLP_* variables name none.
	// The headers and client certificate in those variables are not sent to it. In edition 2, one that a repository names needs "uah agree".
	endpoint?: =~"^https?://" | error("a URL starts with http:// or https://")

	// team is who owns the repository. Every record carries it, as uah.team.
	team?: #Text
}
