package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
)

func init() { benchmarks["assets"] = benchAssets }

func benchAssets(b *bench) error {
	search := []string{"uah", "assets", "search", "--format", "json", "how do I roll back a failed database migration in production"}
	var walls []float64
	for _, size := range []int{1_000, 10_000} {
		dir, err := b.repo(fmt.Sprint(size), skills(size))
		if err != nil {
			return err
		}
		first, err := b.run(process{dir: dir, args: search})
		if err != nil {
			return err
		}
		warm, err := b.median(21, process{dir: dir, args: search})
		if err != nil {
			return err
		}
		if walls = append(walls, warm.wall.Seconds()); size < 10_000 {
			continue
		}
		if err := os.WriteFile(filepath.Join(dir, ".uah/assets/skill-1/SKILL.md"), []byte("Edited."), 0o644); err != nil {
			return err
		}
		edited, err := b.run(process{dir: dir, args: search})
		if err != nil {
			return err
		}
		atMost("search of 10,000 assets, whole process", warm.wall.Seconds()*1000, 50, "ms")
		note("growth from 1,000 assets", walls[1]/walls[0], "x")
		note("the search after one edit", edited.wall.Seconds()*1000, "ms")
		note("the first search, which builds the index", first.wall.Seconds(), "s")
	}
	return nil
}

// skills draws words by Zipf's law, with the query's own spread from common to rare.
func skills(count int) map[string]string {
	random := rand.New(rand.NewPCG(1, 1))
	zipf := rand.NewZipf(random, 1.1, 10, 20_000)
	asked := map[uint64]string{5: "production", 20: "database", 60: "failed", 200: "back", 600: "migration", 2000: "roll"}
	text := func(words int) string {
		var out strings.Builder
		for range words {
			if n := zipf.Uint64(); asked[n] != "" {
				out.WriteString(asked[n] + " ")
			} else {
				fmt.Fprintf(&out, "w%d ", n)
			}
		}
		return out.String()
	}
	files := map[string]string{}
	for i := range count {
		files[fmt.Sprintf(".uah/assets/skill-%d/SKILL.md", i)] = fmt.Sprintf("---\ndescription: %s\n---\n%s\n", text(20), text(150))
	}
	return files
}
