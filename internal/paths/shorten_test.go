package paths

import "testing"

func TestShortenReplacesAFolderOnlyWhereItStandsWhole(t *testing.T) {
	for _, c := range []struct{ text, folder, name, want string }{
		{"cat /work/repo/a.txt", "/work/repo", "", "cat a.txt"},
		{"cat /work/repo/a.txt", "/work/repo", ".", "cat ./a.txt"},
		{"cd /work/repo && ls /work/repo/", "/work/repo", "", "cd . && ls ./"},
		{"ls /work/repo-old /work/repo.git /work/repo2/x", "/work/repo", "", "ls /work/repo-old /work/repo.git /work/repo2/x"},
		{"It is in /work/repo.", "/work/repo", "~", "It is in ~."},
		{"cc -I/work/repo/include", "/work/repo", "", "cc -I./include"},
		{"ls /mnt/work/repo/x", "/work/repo", "", "ls /mnt/work/repo/x"},
		{"src/app/x and /app/y", "/app", "", "src/app/x and y"},
		{"file:///work/repo/x", "/work/repo", "", "file://./x"},
		{"/home/ann/x /home/anna/x", "/home/ann/", "~", "~/x /home/anna/x"},
		{"/backup/home/ann/x", "/home/ann", "~", "/backup~/x"},
		{"/etc/hosts", "/", "~", "/etc/hosts"},
		{"/etc/hosts", "", "~", "/etc/hosts"},
	} {
		if got := Shorten(c.text, c.folder, c.name); got != c.want {
			t.Errorf("Shorten(%q, %q, %q) = %q, want %q", c.text, c.folder, c.name, got, c.want)
		}
	}
}
