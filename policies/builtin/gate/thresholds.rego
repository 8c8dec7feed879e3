package uah.builtin.gate

# A bare number is a minimum.
limits[metric] := {"min": limit} if {
	some metric, limit in input.config.thresholds
	is_number(limit)
}

limits[metric] := limit if {
	some metric, limit in input.config.thresholds
	is_object(limit)
}

# METADATA
# title: threshold
# description: A metric must be at least its minimum.
limit_failures contains breach(metric, "below the minimum", limit.min) if {
	some metric, limit in limits
	input.metrics[metric] < limit.min - rounding_error
}

# METADATA
# title: threshold
# description: A metric must be at most its maximum.
limit_failures contains breach(metric, "above the maximum", limit.max) if {
	some metric, limit in limits
	input.metrics[metric] > limit.max + rounding_error
}

# METADATA
# title: unknown-metric
# description: A threshold on a metric that was not measured, perhaps because it is misspelt, would never apply.
gaps contains {"rule": "unknown-metric", "message": message} if {
	some metric, _ in limits
	not metric in object.keys(input.metrics)
	not lacks_change(metric)
	message := sprintf(
		"there is a threshold for %s, which was not measured; the metrics are: %s",
		[metric, concat(", ", object.keys(input.metrics))],
	)
}

# METADATA
# title: no-change
# description: A threshold on changed lines needs something to compare with.
gaps contains {"rule": "no-change", "message": sprintf("%s needs a change to measure: add --base", [metric])} if {
	some metric, _ in limits
	lacks_change(metric)
}

lacks_change(metric) if {
	input.plugin == "tests"
	startswith(metric, "diff_")
	not input.change
}

# The mean of 0.7, 0.8 and 0.9 is a hair under 0.8 in floating point.
rounding_error := 1e-9

breach(metric, side, limit) := {
	"rule": "threshold",
	"message": sprintf("%s is %v, %s of %v", [metric, shown(input.metrics[metric], limit), side, limit]),
}

shown(value, limit) := rounded if {
	rounded := round(value * 10000) / 10000
	rounded != limit
} else := value
