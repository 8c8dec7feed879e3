package main

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

func init() {
	benchmarks["tests"] = func(b *bench) error {
		return b.largeInput("a JUnit file", "cases", 200_000, func(cases int) map[string]string {
			return map[string]string{
				".uah/profile.cue": `gates: large: {plugin: "tests", config: reports: ["junit.xml"]}`,
				"junit.xml":        junitReport(cases),
			}
		})
	}
	benchmarks["retrieval"] = func(b *bench) error {
		return b.largeInput("a run file", "lines", 1_000_000, func(lines int) map[string]string {
			qrels, run := trecFiles(lines/1000, 1000)
			return map[string]string{
				".uah/profile.cue": `gates: large: {plugin: "retrieval", config: {qrels: "qrels", run: "run", thresholds: mrr: 1}}`,
				"qrels":            qrels,
				"run":              run,
			}
		})
	}
	benchmarks["sarif"] = func(b *bench) error {
		return b.largeInput("a SARIF file", "results", 50_000, func(results int) map[string]string {
			return map[string]string{
				".uah/profile.cue": `gates: large: {plugin: "sarif", config: reports: ["scan.sarif"]}`,
				"scan.sarif":       sarifReport(results),
			}
		})
	}
}

// largeInput times a failing gate named "large" at one size, beside a tenth of it.
func (b *bench) largeInput(what, unit string, size int, files func(size int) map[string]string) error {
	var samples []sample
	for _, n := range []int{size / 10, size} {
		dir, err := b.repo(fmt.Sprint(n), files(n))
		if err != nil {
			return err
		}
		s, err := b.median(3, process{dir: dir, args: []string{"uah", "gate", "check", "large"}, exit: 1})
		if err != nil {
			return err
		}
		samples = append(samples, s)
	}
	atMost(fmt.Sprintf("%s of %d %s", what, size, unit), samples[1].wall.Seconds(), 10, "s")
	atMost("its time over that of a tenth the size", float64(samples[1].wall)/float64(samples[0].wall), 12, "×")
	note("its peak memory", samples[1].memory, "MB")
	return nil
}

// junitReport fails one case in a hundred, with a stack trace.
func junitReport(cases int) string {
	var out strings.Builder
	out.WriteString("<testsuites><testsuite name=\"large\">\n")
	for i := range cases {
		fmt.Fprintf(&out, `<testcase classname="com.example.shop.Cart%dTest" name="addsItem[%d]" time="0.012">`, i/100, i)
		if i%100 == 0 {
			fmt.Fprintf(&out, `<failure message="expected &lt;%d&gt;">%s</failure>`, i, strings.Repeat("\n\tat com.example.shop.Cart.add(Cart.java:31)", 30))
		}
		out.WriteString("<system-out>added one item to the cart</system-out></testcase>\n")
	}
	return out.String() + "</testsuite></testsuites>\n"
}

// trecFiles judges one result in twenty. The scores are out of order and have ties.
func trecFiles(queries, depth int) (qrels, run string) {
	random := rand.New(rand.NewPCG(1, 2))
	var judged, ranked strings.Builder
	for q := range queries {
		for d := range depth {
			fmt.Fprintf(&ranked, "q%d Q0 doc-%d-%d %d %.3f system\n", q, q, d, d+1, random.Float64()*20)
			if d%20 == 0 {
				fmt.Fprintf(&judged, "q%d 0 doc-%d-%d %d\n", q, q, d, random.IntN(4))
			}
		}
	}
	return judged.String(), ranked.String()
}

func sarifReport(results int) string {
	items := make([]string, results)
	for i := range items {
		items[i] = fmt.Sprintf(`{"ruleId":"R%d","level":"error","message":{"text":"A query is built from input."},"locations":`+
			`[{"physicalLocation":{"artifactLocation":{"uri":"src/file%d.py"},"region":{"startLine":%d}}}]}`, i%50, i/20, i%400+1)
	}
	return `{"version":"2.1.0","runs":[{"tool":{"driver":{"name":"scan"}},"results":[` + strings.Join(items, ",\n") + `]}]}`
}
