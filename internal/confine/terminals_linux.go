package confine

import (
	"os"
	"slices"
	"strconv"
	"strings"
)

// otherTerminals lists the terminals on which a command could read a person's keys, or print as someone else.
func otherTerminals() []string {
	var paths []string
	for _, name := range namesIn("/dev/pts", -1) {
		if name != "ptmx" {
			paths = append(paths, "/dev/pts/"+name)
		}
	}
	for fd := 0; fd < 3 && len(paths) > 0; fd++ {
		own := targetOf("/proc/self/fd/" + strconv.Itoa(fd))
		paths = slices.DeleteFunc(paths, func(path string) bool { return path == own })
	}
	return paths
}

// madeByCommand says that path is a terminal whose other end one of the command's processes holds.
// A new terminal takes the number of a closed one, which may have been hidden.
func (s *supervisor) madeByCommand(path string) bool {
	number, terminal := strings.CutPrefix(path, "/dev/pts/")
	return terminal && slices.ContainsFunc(allProcesses(), func(pid int) bool {
		descriptors := "/proc/" + strconv.Itoa(pid) + "/fdinfo/"
		return s.supervisorOf(pid) == os.Getpid() && slices.ContainsFunc(namesIn(descriptors, -1), func(fd string) bool {
			return field(readSmall(descriptors+fd), "tty-index") == number
		})
	})
}
