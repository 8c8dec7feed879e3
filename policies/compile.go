package policies

import (
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/storage"
	"github.com/open-policy-agent/opa/v1/storage/inmem"
)

// sharedFolder holds built-in rules that more than one subject uses.
const sharedFolder = "shared"

var verdictSets = []string{"deny", "ask", "warn"}

type compiled struct {
	compiler *ast.Compiler
	store    storage.Store
}

// capabilities leave out the network, the clock and randomness, so that a
// recorded decision can be made again.
var capabilities = sync.OnceValue(func() *ast.Capabilities {
	c := ast.CapabilitiesForThisVersion()
	c.Builtins = slices.DeleteFunc(slices.Clone(c.Builtins), (*ast.Builtin).IsNondeterministic)
	c.AllowNet = []string{}
	return c
})

// subjects are the questions that a built-in layer answers: one per folder.
func (l Layer) subjects() []string {
	folders := map[string]bool{}
	for file := range l.Files {
		if parts := strings.Split(file, "/"); len(parts) > 2 && parts[1] != sharedFolder {
			folders[parts[1]] = true
		}
	}
	return slices.Sorted(maps.Keys(folders))
}

// only keeps the built-in files that one subject needs.
func (l Layer) only(subject string) Layer {
	l.Files = maps.Clone(l.Files)
	maps.DeleteFunc(l.Files, func(file, _ string) bool {
		return !strings.HasPrefix(file, "builtin/"+subject+"/") && !strings.HasPrefix(file, "builtin/"+sharedFolder+"/")
	})
	return l
}

// parse reads METADATA only on request, since deciding does not need it.
func parse(layer Layer, metadata bool) (map[string]*ast.Module, map[string]any, error) {
	modules := map[string]*ast.Module{}
	data := map[string]any{}
	var faults []error
	room := maxRegoSize
	for _, file := range slices.Sorted(maps.Keys(layer.Files)) {
		name := path.Join(layer.Dir, file)
		if isTable(file) {
			continue
		}
		if isData(file) {
			if err := addData(data, path.Dir(file), layer.Files[file]); err != nil {
				faults = append(faults, Finding{name, 1, 1, false, err.Error()})
			}
			continue
		}
		if room -= len(layer.Files[file]); room < 0 {
			return nil, nil, Finding{name, 1, 1, false, fmt.Sprintf("this file takes the Rego past the limit of %d MiB", maxRegoSize>>20)}
		}
		options := ast.ParserOptions{RegoVersion: ast.RegoV1, Capabilities: capabilities(), ProcessAnnotation: metadata}
		if version, named := layer.RegoVersions[file]; named {
			var err error
			if options.RegoVersion, err = ast.RegoVersionFromIntStrict(version); err != nil {
				return nil, nil, Finding{name, 1, 1, false, err.Error()}
			}
		}
		module, err := ast.ParseModuleWithOpts(name, layer.Files[file], options)
		modules[name], faults = module, append(faults, located(err))
	}
	return modules, data, errors.Join(faults...)
}

func compile(layer Layer) (*compiled, error) {
	modules, data, err := parse(layer, false)
	if err != nil {
		return nil, err
	}
	compiler := ast.NewCompiler().WithCapabilities(capabilities())
	if compiler.Compile(modules); compiler.Failed() {
		return nil, located(compiler.Errors)
	}
	return &compiled{compiler, inmem.NewFromObjectWithOpts(data, inmem.OptReturnASTValuesOnRead(true))}, nil
}

// compileTeam also refuses rules that would never be asked, since their author believes that they hold.
func compileTeam(layer Layer, subjects []string) (*compiled, error) {
	c, err := compile(layer)
	if err != nil {
		return nil, err
	}
	for _, name := range slices.Sorted(maps.Keys(c.compiler.Modules)) {
		module := c.compiler.Modules[name]
		at := module.Package.Location
		subject, ours := strings.CutPrefix(module.Package.Path.String(), "data.uah.")
		objects := slices.ContainsFunc(module.Rules, func(rule *ast.Rule) bool {
			return slices.Contains(verdictSets, rule.Head.Ref()[0].String())
		})
		switch first, _, nested := strings.Cut(subject, "."); {
		case ours && first == builtinLayer:
			return nil, findingAt(at, "package uah.builtin is reserved: add rules in uah.tool, uah.gate and the like")
		case ours && objects && !nested && !slices.Contains(subjects, subject):
			return nil, findingAt(at, "nothing asks package uah.%s: use one of uah.%s", subject, strings.Join(subjects, ", uah."))
		}
	}
	return c, nil
}

// located rewords OPA's errors as file:line:column: message, one a line.
func located(err error) error {
	list, ok := errors.AsType[ast.Errors](err)
	if !ok {
		return err
	}
	var faults []error
	for _, e := range list {
		message := e.Message
		if function, ok := strings.CutPrefix(message, "undefined function "); ok && ast.BuiltinMap[function] != nil {
			message = function + " is not available: policies see only their input, where the time is input.now"
		}
		if e.Location == nil {
			faults = append(faults, errors.New(message))
		} else {
			faults = append(faults, findingAt(e.Location, "%s", message))
		}
	}
	return errors.Join(faults...)
}
