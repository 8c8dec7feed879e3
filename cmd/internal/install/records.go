package install

import "path/filepath"

// recordParts are the git hooks that write records, and push them. Where uah cannot join a hook, the
// session's next call or the next reader catches up.
func (p *project) recordParts(s *site) (parts []part) {
	add := func(hook, template string) {
		if p.canJoin(hook) {
			parts = append(parts, part{kind: section, path: s.relative(hook), text: p.text(template), start: "#!/bin/sh\n", executable: true})
		}
	}
	if (s == p.shared) == (p.GitHooks != "") {
		add(p.gitHook("post-commit"), "post-commit.sh")
	}
	// Git LFS cannot install itself where this hook exists, so it is written only for a user who wants it.
	if s == p.clone && p.GitHooks == "" && p.pushesRecords {
		add(filepath.Join(p.hooksDir, "pre-push"), "push-records.sh")
	}
	return parts
}
