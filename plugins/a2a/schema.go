package a2a

// field is one member of a message in A2A 1.0.1's a2a.proto, by its JSON name.
type field struct {
	name string
	// of is a message's name or a kind of value. "[]" before it makes a list, and "{}" a map.
	of       string
	presence presence
}

type presence int

const (
	optional presence = iota
	required
	// oneOf marks alternatives, of which exactly one is set.
	oneOf
)

// fields returns the members of a message, or nil for a name that is no message.
func fields(message string) []field {
	description := field{"description", "string", optional}
	refresh := field{"refreshUrl", "url", optional}
	token := field{"tokenUrl", "url", required}
	scopes := field{"scopes", "{}string", required}
	requirements := field{"securityRequirements", "[]SecurityRequirement", optional}
	switch message {
	case "AgentCard":
		return []field{
			{"name", "string", required}, {"description", "string", required}, {"version", "string", required},
			{"supportedInterfaces", "[]AgentInterface", required}, {"capabilities", "AgentCapabilities", required},
			{"defaultInputModes", "[]media type", required}, {"defaultOutputModes", "[]media type", required},
			{"skills", "[]AgentSkill", required}, {"provider", "AgentProvider", optional},
			{"documentationUrl", "url", optional}, {"iconUrl", "uri", optional},
			{"securitySchemes", "{}SecurityScheme", optional}, requirements, {"signatures", "[]AgentCardSignature", optional},
		}
	case "AgentInterface":
		return []field{{"url", "string", required}, {"protocolBinding", "string", required}, {"protocolVersion", "version", required}, {"tenant", "string", optional}}
	case "AgentProvider":
		return []field{{"url", "url", required}, {"organization", "string", required}}
	case "AgentCapabilities":
		return []field{
			{"streaming", "boolean", optional}, {"pushNotifications", "boolean", optional},
			{"extendedAgentCard", "boolean", optional}, {"extensions", "[]AgentExtension", optional},
		}
	case "AgentExtension":
		return []field{{"uri", "uri", optional}, description, {"required", "boolean", optional}, {"params", "object", optional}}
	case "AgentSkill":
		return []field{
			{"id", "string", required}, {"name", "string", required}, {"description", "string", required}, {"tags", "[]string", required},
			{"examples", "[]string", optional}, {"inputModes", "[]media type", optional}, {"outputModes", "[]media type", optional}, requirements,
		}
	case "AgentCardSignature":
		return []field{{"protected", "base64url", required}, {"signature", "base64url", required}, {"header", "object", optional}}
	case "SecurityRequirement":
		return []field{{"schemes", "{}StringList", optional}}
	case "StringList":
		return []field{{"list", "[]string", optional}}
	case "SecurityScheme":
		return []field{
			{"apiKeySecurityScheme", "APIKeySecurityScheme", oneOf}, {"httpAuthSecurityScheme", "HTTPAuthSecurityScheme", oneOf},
			{"oauth2SecurityScheme", "OAuth2SecurityScheme", oneOf}, {"openIdConnectSecurityScheme", "OpenIdConnectSecurityScheme", oneOf},
			{"mtlsSecurityScheme", "MutualTlsSecurityScheme", oneOf},
		}
	case "APIKeySecurityScheme":
		return []field{description, {"location", "key location", required}, {"name", "string", required}}
	case "HTTPAuthSecurityScheme":
		return []field{description, {"scheme", "string", required}, {"bearerFormat", "string", optional}}
	case "OAuth2SecurityScheme":
		return []field{description, {"flows", "OAuthFlows", required}, {"oauth2MetadataUrl", "url", optional}}
	case "OpenIdConnectSecurityScheme":
		return []field{description, {"openIdConnectUrl", "url", required}}
	case "MutualTlsSecurityScheme":
		return []field{description}
	case "OAuthFlows":
		return []field{
			{"authorizationCode", "AuthorizationCodeOAuthFlow", oneOf}, {"clientCredentials", "ClientCredentialsOAuthFlow", oneOf},
			{"deviceCode", "DeviceCodeOAuthFlow", oneOf}, {"implicit", "ImplicitOAuthFlow", oneOf}, {"password", "PasswordOAuthFlow", oneOf},
		}
	case "AuthorizationCodeOAuthFlow":
		return []field{{"authorizationUrl", "url", required}, token, refresh, scopes, {"pkceRequired", "boolean", optional}}
	case "ClientCredentialsOAuthFlow":
		return []field{token, refresh, scopes}
	case "DeviceCodeOAuthFlow":
		return []field{{"deviceAuthorizationUrl", "url", required}, token, refresh, scopes}
	case "ImplicitOAuthFlow":
		return []field{{"authorizationUrl", "url", optional}, refresh, {"scopes", "{}string", optional}}
	case "PasswordOAuthFlow":
		return []field{{"tokenUrl", "url", optional}, refresh, {"scopes", "{}string", optional}}
	}
	return nil
}

// movedTo says where version 1.0 keeps what a field of version 0.3 held.
func movedTo(message, name string) string {
	switch message + "." + name {
	case "AgentCard.url", "AgentCard.preferredTransport", "AgentCard.additionalInterfaces", "AgentCard.protocolVersion":
		return "supportedInterfaces"
	case "AgentCard.supportsAuthenticatedExtendedCard":
		return "capabilities.extendedAgentCard"
	case "AgentCard.security", "AgentSkill.security":
		return "securityRequirements"
	case "AgentInterface.transport":
		return "protocolBinding"
	}
	return ""
}
