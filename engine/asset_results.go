package engine

import "github.com/universal-agent-harness/uah/engine/internal/assets"

// What a [Library] gives.
type (
	// Asset is a skill, a runbook or a doc.
	Asset = assets.Asset
	// AssetResult is an asset that a search found, with its score.
	AssetResult = assets.Result
	// AssetProblem is what is wrong with an asset's file.
	AssetProblem = assets.Problem
)
