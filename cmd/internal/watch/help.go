package watch

import "github.com/universal-agent-harness/uah/cmd/internal/term"

func helpPage() *page {
	p := &page{title: "Keys"}
	for _, row := range [][2]string{
		{"j k, arrows", "Move, or scroll a page. So do space, b, g and G"},
		{"tab", "Go to the first request, or from a request to the first session"},
		{"enter", "Open the request, or the session's timeline"},
		{"a", "Open the request. Once all of it has been shown:"},
		{"  y", "approve it once"},
		{"  w", "approve it for a while"},
		{"r", "Refuse the request, with a reason that the agent reads"},
		{"t", "The session's timeline"},
		{"d", "What the session has changed"},
		{"u", "Undo its last change. It is shown first, and y confirms"},
		{"U", "Undo all of its changes, likewise"},
		{"h", "Halt the session, or lift its halt"},
		{"e", "List the whole day's sessions, or only the last hour's"},
		{"!", "The repositories that cannot be read, or are paused"},
		{"esc", "Leave a page or a question"},
		{"q", "Leave a page, or quit"},
	} {
		p.text = append(p.text, labelled(styled(term.Strong, "  "+fit(row[0], 13)), row[1]))
	}
	return p
}

func problemsPage(problems []string) *page {
	p := &page{title: "Problems"}
	for _, problem := range problems {
		p.text = append(p.text, paragraph{}, prose(plain, problem))
	}
	if p.text == nil {
		p.text = proseLines("\nEvery repository can be read, and none is paused.")
	} else {
		p.text = append(p.text, paragraph{}, prose(term.Faint, "In a repository that cannot be read, uah doctor looks for the fault."))
	}
	return p
}
