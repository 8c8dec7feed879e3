package schema

#Profile: telemetry: {
	// continuous makes the hook server send new spans and decisions to an OTLP collector every few seconds.
	continuous: bool | *false

	// endpoint is the collector's base URL, where the OTEL_EXPORTER_OTLP_* variables name none.
	// The headers and client certificate in those variables are not sent to it.
	endpoint?: =~"^https?://" | error("a URL starts with http:// or https://")
}
