package runner

import (
	"cmp"
	"encoding/json"
	"errors"
	"regexp"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/universal-agent-harness/uah/evidence/journal"
)

// client is how one agent runs headless, and how to read what it prints.
type client struct {
	// args turn the client's own prompts off, since the hook decides. A reviewer gets readOnly instead, if there are any.
	args, readOnly string
	// read takes the JSON documents of the client's output.
	read func(documents []gjson.Result) report
}

// In a client's arguments, these stand for the prompt, which otherwise goes to standard input, and for a file that it fills with JSON.
const (
	promptArgument = "{prompt}"
	usageArgument  = "{usage}"
)

var clients = map[string]client{
	"claude": {
		"claude -p --output-format json --allowedTools=Bash,Read,Write,Edit,Glob,Grep",
		"claude -p --output-format json --tools=Read,Grep,Glob", readClaude,
	},
	"codex":    {"codex exec --json -s workspace-write", "codex exec --json -s read-only", readCodex},
	"gemini":   {"gemini -o json --yolo", "", readGemini},
	"copilot":  {"copilot --output-format json --allow-all-tools", "", readCopilot},
	"opencode": {"opencode run --format json", "", readOpenCode},
	"cursor":   {"cursor-agent -p --force --trust --output-format json " + promptArgument, "", readCursor},
	"hermes":   {"hermes --yolo --usage-file " + usageArgument + " -z " + promptArgument, "", readHermes},
}

// report is what a worker says of its own turn.
type report struct {
	answer string
	// failure is the client's own error, if it gave one.
	failure string
	usage   journal.Usage
}

// The exit codes that mean a spent quota: Gemini CLI's, and sysexits' "try again later" for plain commands.
var quotaCodes = []int{173, 75}

var quotaWords = regexp.MustCompile(`(?i)\b(429|402)\b|quota|usage limit|rate.limit|credit balance`)

// add sums a figure, which stays absent until one is reported.
func add(total **float64, figures ...gjson.Result) {
	for _, figure := range figures {
		if figure.Type != gjson.Number {
			continue
		}
		if *total == nil {
			*total = new(float64)
		}
		**total += figure.Num
	}
}

func readClaude(documents []gjson.Result) (r report) {
	for _, d := range documents {
		if r.answer = d.Get("result").Str; d.Get("is_error").Bool() {
			r.failure = d.Get("api_error_status").String() + " " + cmp.Or(r.answer, d.Get("subtype").Str)
		}
		add(&r.usage.InputTokens, d.Get("usage.input_tokens"), d.Get("usage.cache_creation_input_tokens"), d.Get("usage.cache_read_input_tokens"))
		add(&r.usage.OutputTokens, d.Get("usage.output_tokens"))
		add(&r.usage.CostUSD, d.Get("total_cost_usd"))
	}
	return r
}

func readCodex(documents []gjson.Result) (r report) {
	for _, d := range documents {
		switch d.Get("type").Str {
		case "item.completed":
			if d.Get("item.type").Str == "agent_message" {
				r.answer = d.Get("item.text").Str
			}
		case "turn.completed":
			add(&r.usage.InputTokens, d.Get("usage.input_tokens"))
			add(&r.usage.OutputTokens, d.Get("usage.output_tokens"))
		case "turn.failed":
			r.failure = cmp.Or(d.Get("error.message").Str, d.Raw)
		}
	}
	return r
}

func readGemini(documents []gjson.Result) (r report) {
	for _, d := range documents {
		r.answer, r.failure = d.Get("response").Str, d.Get("error.message").Str
		for _, model := range d.Get("stats.models").Map() {
			add(&r.usage.InputTokens, model.Get("tokens.input"), model.Get("tokens.cached"))
			add(&r.usage.OutputTokens, model.Get("tokens.candidates"), model.Get("tokens.thoughts"))
		}
	}
	return r
}

func readCopilot(documents []gjson.Result) (r report) {
	for _, d := range documents {
		switch d.Get("type").Str {
		case "assistant.message":
			r.answer = cmp.Or(d.Get("data.content").Str, r.answer)
		case "session.error":
			r.failure = d.Get("data.statusCode").String() + " " + d.Get("data.message").Str
		}
	}
	return r
}

func readOpenCode(documents []gjson.Result) (r report) {
	for _, d := range documents {
		switch d.Get("type").Str {
		case "text":
			r.answer = d.Get("part.text").Str
		case "step_finish":
			tokens := d.Get("part.tokens")
			add(&r.usage.InputTokens, tokens.Get("input"), tokens.Get("cache.read"), tokens.Get("cache.write"))
			add(&r.usage.OutputTokens, tokens.Get("output"), tokens.Get("reasoning"))
			add(&r.usage.CostUSD, d.Get("part.cost"))
		case "error":
			r.failure = d.Get("error.data.statusCode").String() + " " + d.Get("error.data.message").Str
		}
	}
	return r
}

func readCursor(documents []gjson.Result) report {
	r := readClaude(documents)
	for _, d := range documents {
		add(&r.usage.InputTokens, d.Get("usage.inputTokens"))
		add(&r.usage.OutputTokens, d.Get("usage.outputTokens"))
	}
	return r
}

// readHermes reads the usage file. The answer is plain text on standard output.
func readHermes(documents []gjson.Result) (r report) {
	for _, d := range documents {
		add(&r.usage.InputTokens, d.Get("input_tokens"))
		add(&r.usage.OutputTokens, d.Get("output_tokens"))
		add(&r.usage.CostUSD, d.Get("estimated_cost_usd"))
		if d.Get("failed").Bool() {
			r.failure = "it reports that the run failed"
		}
	}
	return r
}

// documents returns the JSON objects in output, whether it is one, a line each, or mixed with other text.
func documents(output string) (found []gjson.Result) {
	// Each false start may read to the end, so what they read in all is bounded.
	for budget := int64(4*len(output) + 1<<16); budget > 0; {
		start := strings.IndexByte(output, '{')
		if start < 0 {
			break
		}
		output = output[start:]
		var raw json.RawMessage
		err := json.NewDecoder(strings.NewReader(output)).Decode(&raw)
		if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
			output, budget = output[1:], budget-syntax.Offset
		} else if err != nil {
			output, budget = output[1:], budget-int64(len(output))
		} else {
			found, output = append(found, gjson.ParseBytes(raw)), output[len(raw):]
		}
	}
	return found
}
